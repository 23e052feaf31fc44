"""Operations that add concepts or change their texts. Each returns a sentence that says what it did."""

import re
from collections.abc import Iterator
from typing import Any

from core import limits
from core.errors import InputError
from ontology_admin.editing.links import find_parent
from ontology_admin.editing.states import State
from ontology_admin.editing.workspace import Workspace
from ontology_admin.formats.labels import pick_text
from ontology_admin.formats.records import ConceptRecord, Kind
from ontology_admin.formats.wording import counted, examples
from ontology_admin.search import fold

LABEL_LENGTH = 1000
_BULLET = re.compile(r"[-*+•◦▪–]\s+")
_NUMBER = re.compile(r"\d+(\.\d+)*[.)]\s+|\d+(\.\d+)+\s+")


def add(
    work: Workspace,
    label: str = "",
    concept: str | None = None,
    parent: str | None = None,
    language: str | None = None,
    kind: Kind = "class",
) -> str:
    if not label and not concept:
        raise InputError("A new concept needs a label.")
    above = find_parent(work, parent) if parent else None
    if concept:
        _check_free(work, concept)
    key = _create(work, concept, label, above, language, kind)
    return f"Added {work.named(key)}{_under(work, above)}"


def add_list(
    work: Workspace, text: str, parent: str | None = None, language: str | None = None, kind: Kind = "class"
) -> str:
    top = find_parent(work, parent) if parent else None
    lines = list(_indented_lines(text))
    if not 0 < len(lines) <= limits.BATCH_ROWS:
        raise InputError(f"A list has from 1 to {limits.BATCH_ROWS:,} concepts, one on each line.")
    open_lines: list[tuple[int, int]] = []
    for at, (indent, label) in enumerate(lines):
        while open_lines and open_lines[-1][0] >= indent:
            open_lines.pop()
        is_leaf = at + 1 == len(lines) or lines[at + 1][0] <= indent
        above = open_lines[-1][1] if open_lines else top
        key = _create(work, None, label, above, language, kind if is_leaf else "class")
        open_lines.append((indent, key))
    return (
        f"Added {work.named(key) if len(lines) == 1 else counted(len(lines), 'concept')}{_under(work, top)}"
    )


def _indented_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line's indentation and label, without the bullets or numbers of a list."""
    lines = [(number, line.rstrip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    numbered = len(lines) > 1 and all(_NUMBER.match(line.lstrip()) for _, line in lines)
    for number, line in lines:
        label = line.lstrip()
        indent = len(line[: len(line) - len(label)].expandtabs(4))
        if mark := (_NUMBER if numbered else _BULLET).match(label):
            indent += mark[0].rstrip().rstrip(".").count(".")  # 1.2 lies below 1, indented or not
            label = label[mark.end() :]
        if "\t" in label:
            raise InputError(f"Line {number} has several columns. Give each concept a line of its own.")
        if len(label) > LABEL_LENGTH:
            raise InputError(f"Line {number} is longer than the limit of {LABEL_LENGTH:,} characters.")
        yield indent, label


def _under(work: Workspace, parent: int | None) -> str:
    return " at the top" if parent is None else f" under {work.named(parent)}"


def _check_free(work: Workspace, concept_id: str) -> None:
    for key, record in work.namesakes(concept_id).items():
        if concept_id in record.alt_ids:
            raise InputError(f"{concept_id} is a former id of {work.named(key)}, and still stands for it.")
    if (holder := work.key_of(concept_id)) is not None:
        record, removed = work.state(holder)
        work.check_unchanged(holder)
        if not removed or record.replaced_by:
            raise InputError(f"The id {concept_id} belongs to {work.named(holder)} already.")
        work.warnings.append(f"{concept_id} was the id of a removed concept, whose feedback counts again.")


def _create(
    work: Workspace,
    concept_id: str | None,
    label: str,
    parent: int | None,
    language: str | None,
    kind: Kind,
) -> int:
    if kind == "instance" and parent is None:
        raise InputError("An instance needs a class as its parent.")
    concept_id = concept_id or work.minter.mint(label)
    labels = {work.ontology.language if language is None else language: label} if label else {}
    record = ConceptRecord(concept_id, work.minter.iri_for(concept_id), kind, labels)
    if parent is not None:
        record.parents[work.record(parent).id] = "asserted"
    key = work.put(State(record))
    work.added.append(concept_id)
    _warn_of_namesakes(work, key, label)
    return key


def _warn_of_namesakes(work: Workspace, key: int, label: str) -> None:
    others = [
        record.id
        for other, record in work.namesakes(label).items()
        if other != key and not record.deprecated and fold(label) in map(fold, record.labels.values())
    ]
    if others:
        work.warnings.append(
            f"“{label}” is also the label of {examples(others)}. The concepts stay separate."
        )


def rename(work: Workspace, concept: str, label: str, language: str | None = None) -> str:
    key = work.claim(concept)
    old_name = work.named(key)
    _set_texts(work, key, language, {"labels": label})
    in_default = language in (None, work.ontology.language) or work.named(key) != old_name
    return f"Renamed {old_name} to “{label}”" if in_default else f"Labelled {old_name} “{label}” ({language})"


def annotate(
    work: Workspace,
    concept: str,
    language: str | None = None,
    label: str | None = None,
    synonyms: list[str] | None = None,
    definition: str | None = None,
) -> str:
    key = work.claim(concept)
    cleaned = synonyms and list(dict.fromkeys(filter(None, synonyms)))
    texts = {"labels": label, "synonyms": cleaned, "definitions": definition}
    _set_texts(work, key, language, {field: text for field, text in texts.items() if text is not None})
    return f"Edited the texts of {work.named(key)}"


def _set_texts(work: Workspace, key: int, language: str | None, texts: dict[str, Any]) -> None:
    """Sets one language's value in each of these fields. An empty value is deleted."""
    record = work.record(key)
    tag = _shown_language(work, record) if language is None else language
    for field, value in texts.items():
        values = dict(getattr(record, field))
        spelt = next((known for known in values if known.lower() == tag.lower()), tag)
        if field == "labels" and value and value != values.get(spelt):
            _warn_of_namesakes(work, key, value)
        values[spelt] = value
        work.update(key, **{field: {known: text for known, text in values.items() if text}})


def _shown_language(work: Workspace, record: ConceptRecord) -> str:
    """The language of the label that is shown by default."""
    default = work.ontology.language
    tags = {tag: f"@{tag}" for tag in record.labels}
    return pick_text(tags, default, default)[1:] if tags else default
