"""Finds the concepts and links in a table: a row per link, a column per level, or a column of paths."""

import re
from itertools import pairwise

from core.errors import InputError
from core.tables import Table, fold_header, read_table

from ..draft import Draft
from ..names import fold_name
from ..records import ConceptRecord, ReadOptions
from ..wording import counted, examples
from .details import detail_headers, read_details
from .paths import Entry, add_paths, looks_like_paths, path_entries, split_path

ID = ("id", "unique id", "concept id", "category id", "identifier", "code", "child id", "child", "concept")
PARENT = ("parent", "parent id", "parent code", "parent concept", "parent category", "broader")
LABEL = ("label", "name", "pref label", "preferred label", "title", "term")
PATH = ("path", "full path", "category path", "breadcrumb")
PERSON = ("person", "user", "person id", "user id")
ITEM = ("item", "item id")
_LEVEL_WORDS = ("level", "tier", "l", "lvl", "category", "cat")
_LEVEL = re.compile(rf"(?:{'|'.join(_LEVEL_WORDS)})(\d{{1,5}})(?:name|label)?")
_KNOWN = [*ID, *PARENT, *LABEL, *PATH, *PERSON, *ITEM] + [f"{w}{n}" for w in _LEVEL_WORDS for n in range(9)]
_NO_PARENT = {"null", "none", "nan", "na", "n/a", "-", "0", "-1", "\\n"}
_SHAPES = "A hierarchy has the columns id, parent and label, or a column per level (level 1, level 2…)."


def open_table(name: str, data: bytes) -> Table:
    table = read_table(name, data, _KNOWN)
    table.header = [header.replace("\0", "") for header in table.header]
    for place, cells in enumerate(table.columns):
        if "\0" in "".join(cells):
            table.columns[place] = [cell.replace("\0", "").strip() for cell in cells]
    return table


def add_concepts(draft: Draft, table: Table, options: ReadOptions) -> None:
    if total := table.pop_total():
        draft.warnings.append(f"{table.name}, line {total.line}: {total.reason}, so it was skipped.")
    if table.find(*PARENT) is not None:
        records = _add_links(draft, table)
    elif len(table.header) == 1 and looks_like_paths("\n".join(lines := table.header + table.columns[0])):
        add_paths(draft, table.name, path_entries(lines[fold_header(lines[0]) in map(fold_header, _KNOWN) :]))
        return
    else:
        records = [draft.concepts[key] for key in add_paths(draft, table.name, _entries(draft, table))]
    read_details(table, records)
    if not options.instances:
        for record in records:
            if record.kind == "instance":
                draft.concepts.pop(record.id, None)


def unused_headers(table: Table) -> list[str]:
    """The filled columns that give the hierarchy nothing."""
    used = {table.find(*names) for names in (ID, PARENT, LABEL, PATH, ["origin"])}
    if table.find(*PARENT) is None and table.find(*PATH) is None:
        used.update(_numbered_levels(table) or range(len(table.header)))
    details = detail_headers(table)
    return [
        header
        for place, header in enumerate(table.header)
        if header and place not in used and header not in details and any(table.columns[place])
    ]


def _add_links(draft: Draft, table: Table) -> list[ConceptRecord]:
    """Adds a row per link, and returns each row's record."""
    blank = [""] * len(table)
    ids, labels = table.column(*ID), table.column(*LABEL)
    if ids is None and (ids := labels) is None:
        raise InputError(f"{table.name}, line {table.header_line}: there is no id column. {_SHAPES}")
    if "" in ids:
        raise InputError(f"{table.name}, line {table.lines[ids.index('')]}: the row has no id.")
    records = list(map(draft.concept, ids))
    conflicts = []
    for record, label in zip(records, labels or blank, strict=True):
        if label and record.labels.setdefault("", label) != label:
            conflicts.append(record.id)
    if conflicts:
        draft.warnings.append(
            f"{table.name} gives {counted(len(set(conflicts)), 'id')} several labels, and the first is used: "
            f"{examples(dict.fromkeys(conflicts))}."
        )
    parents = _resolve_parents(draft, table.column(*PARENT) or blank)
    for record, parent, origin in zip(records, parents, table.column("origin") or blank, strict=True):
        if parent:
            record.parents[parent] = "derived" if origin == "derived" else "asserted"
    return records


def _resolve_parents(draft: Draft, parents: list[str]) -> list[str]:
    """Reads a parent that is no id as what it means: none, 12.0 for 12, or a label or id in any case."""
    unknown = sorted(set(parents).difference(draft.concepts, [""]))
    if not unknown:
        return parents
    by_label: dict[str, list[str]] = {}
    in_any_case: dict[str, list[str]] = {}
    for record in draft.concepts.values():
        label = record.labels.get("", "")
        by_label.setdefault(label, []).append(record.id)
        for name in {fold_name(record.id), fold_name(label)}:
            in_any_case.setdefault(name, []).append(record.id)
    meant = {}
    for parent in unknown:
        if parent.removesuffix(".0") in draft.concepts:
            meant[parent] = parent.removesuffix(".0")
        elif len(by_label.get(parent, ())) == 1:
            meant[parent] = by_label[parent][0]
        elif parent.lower() in _NO_PARENT and "" not in parents:
            meant[parent] = ""
        elif len(namesakes := in_any_case.get(fold_name(parent), [])) == 1:
            meant[parent] = namesakes[0]
    if meant:
        readings = [f"“{parent}” as {concept_id or 'no parent'}" for parent, concept_id in meant.items()]
        draft.warnings.append(f"Some parents are not ids, and were read so: {examples(readings)}.")
    return [meant.get(parent, parent) for parent in parents]


def _entries(draft: Draft, table: Table) -> list[Entry]:
    _refuse_other_tables(table)
    ids = table.column(*ID[:-2]) or [""] * len(table)
    if (cells := table.column(*PATH)) is not None:
        return list(zip(table.lines, ids, map(split_path, cells), strict=True))
    entries: list[Entry] = []
    above = ("",) * len(table.header)
    rows = zip(*(table.columns[place] for place in _level_columns(draft, table)), strict=True)
    for line, concept_id, row in zip(table.lines, ids, rows, strict=True):
        indent = next((depth for depth, cell in enumerate(row) if cell), 0)
        above = above[:indent] + row[indent:]  # an outline leaves out what the row above has said
        entries.append((line, concept_id, tuple(filter(None, above))))
    return entries


def _refuse_other_tables(table: Table) -> None:
    for headers, kind in ((PERSON, "a feedback table"), (ITEM, "a table of items")):
        if table.find(*headers) is not None and not _numbered_levels(table):
            raise InputError(f"{table.name} holds no concepts: this looks like {kind}. {_found(table)}")


def _found(table: Table) -> str:
    headers = [f"“{header[:40]}”" for header in table.header]
    return f"Line {table.header_line} has the columns {examples(headers, 8)}. {_SHAPES}"


def _numbered_levels(table: Table) -> list[int]:
    matches = ((_LEVEL.fullmatch(fold_header(header)), place) for place, header in enumerate(table.header))
    return [place for _, place in sorted((int(match[1]), place) for match, place in matches if match)]


def _level_columns(draft: Draft, table: Table) -> list[int]:
    """Numbered levels, or else all columns but the id if each divides the one before it."""
    if places := _numbered_levels(table):
        return places
    others = {table.find(*ID[:-2]), table.find("definition"), table.find("description")}
    places = [place for place, cells in enumerate(table.columns) if place not in others and any(cells)]
    if len(places) < 2 or not _nested([table.columns[place] for place in places]):
        raise InputError(f"{table.name} holds no hierarchy. {_found(table)}")
    levels = " > ".join(table.header[place] for place in places)
    draft.warnings.append(f"The columns of {table.name} were read as levels: {levels}.")
    return places


def _nested(columns: list[list[str]]) -> bool:
    """Whether the columns hold words, the first groups rows, and most names have one name above."""
    for cells in columns:
        names = set(cells) - {""}
        if 2 * sum(not any(map(str.isalpha, name)) for name in names) > len(names):
            return False
    for upper, lower in pairwise(columns):
        pairs = {(above, below) for above, below in zip(upper, lower, strict=True) if above and below}
        if len(pairs) > 1 + 1.5 * len({below for _, below in pairs}):
            return False
    return len(set(columns[0]) - {""}) < len(columns[0])
