"""Hierarchies given as paths from the top: `12 - A > B > C`, or a column per level."""

import re
from collections.abc import Iterable, Sequence

from core.errors import InputError

from ..draft import Draft
from ..names import fold_name
from ..wording import counted, examples

Path = tuple[str, ...]
Entry = tuple[int, str, Path]  # line, id ("" if none is given) and labels from the top down

STEP = re.compile(r"\s[>›»]\s")
_NUMBERED = re.compile(r"((?=\S*\d)\S++|\w++)\s++[-–]\s+(.+)")
_HEADER = re.compile(
    r'(?:^|[,;\t|])[ "]*(?:parent(?:[ _]?id)?|path|(?:level|tier) ?\d)[ "]*(?:$|[,;\t|])', re.I
)
_LINES_SAMPLED = 200


def looks_like_paths(text: str) -> bool:
    lines = [line for _, line in _content_lines(text[:100_000].splitlines())][:_LINES_SAMPLED]
    if any(_HEADER.search(line) and not STEP.search(line) for line in lines[:20]):
        return False
    fitting = sum(1 for line in lines if STEP.search(line) or re.match(r"\d+ - ", line))
    has_columns = len(lines) > 1 and any(all(mark in line for line in lines) for mark in ",;\t")
    return 3 * fitting >= len(lines) > 0 and not has_columns


def path_entries(lines: Iterable[str]) -> list[Entry]:
    """Lines carry ids only if nearly all do, since a label may hold a dash too."""
    found = [(number, line, _NUMBERED.fullmatch(line)) for number, line in _content_lines(lines)]
    first = next((at for at, (_, line, match) in enumerate(found) if match or STEP.search(line)), 0)
    if sum(1 for *_, match in found if match) <= 0.9 * (len(found) - first):
        return [(number, "", split_path(line)) for number, line, _ in found]
    return [
        (number, match[1], split_path(match[2])) if match else (number, "", split_path(line))
        for number, line, match in found[first:]  # what comes before is a title
    ]


def split_path(text: str) -> Path:
    return tuple(step for step in map(str.strip, STEP.split(text)) if step)


def add_paths(draft: Draft, name: str, entries: Sequence[Entry]) -> list[str]:
    """Adds a concept for each path and each of its beginnings, and returns each entry's id.

    A concept without an id is named by its path as first spelt, and letter case does not tell paths apart.
    One id on several paths has several parents.
    """
    ids: dict[Path, str] = {}
    repeated = []
    for _, concept_id, path in entries:
        if concept_id and ids.setdefault(path, concept_id) != concept_id:
            repeated.append(" > ".join(path))
    if repeated:
        draft.warnings.append(
            f"{name} gives {counted(len(repeated), 'path')} a second id, which became a concept beside "
            f"the first: {examples(repeated)}."
        )
    added = []
    known = {tuple(map(fold_name, path)): concept_id for path, concept_id in reversed(ids.items())}
    for line, concept_id, path in entries:
        if not path:
            raise InputError(f"{name}, line {line}: the row names no concept at any level.")
        parent, folded = "", tuple(map(fold_name, path))
        for depth, label in enumerate(path, 1):
            given = (concept_id if depth == len(path) else "") or ids.get(path[:depth])
            record = draft.concept(given or known.setdefault(folded[:depth], " > ".join(path[:depth])))
            record.labels.setdefault("", label)
            if parent:
                record.parents[parent] = "asserted"
            parent = record.id
        added.append(parent)
    return added


def _content_lines(lines: Iterable[str]) -> Iterable[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        line = line.replace("\0", "").strip().rstrip(",;\t")
        if len(line) > 1 and line[0] == line[-1] == '"':  # as a spreadsheet saves a line with a comma
            line = line[1:-1].replace('""', '"').strip()
        if line and not line.startswith("#"):
            yield number, line
