"""Writes an edited ontology as OBO, changing only the source lines that differ."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..draft import Draft
from ..ids import obo_id
from ..labels import pick_text
from ..records import ConceptRecord, OntologyDocument, ReadOptions
from ..wording import counted, examples
from . import editing
from .concepts import LINK_TAGS, SYNONYM_TAGS, add_concepts, link_of, part_of_relations
from .syntax import Line, OboFile, Stanza, after_quote, escape_id, escape_text, first_word, quote, quoted_text

_ONCE_IN_HEADER = {"format-version", "data-version", "ontology", "date", "saved-by", "auto-generated-by"}
_ONCE_IN_HEADER |= {"default-namespace"}
_ONCE_IN_STANZA = {"name", "namespace", "def", "comment", "is_obsolete", "created_by", "creation_date"}


def write_obo(
    document: OntologyDocument, files: Sequence[OboFile], options: ReadOptions, merged: Mapping[str, str]
) -> tuple[bytes, list[str]]:
    """The file, and notes on what it does not hold."""
    source = _joined(files, document.title)
    present = _concepts_in(source, options)
    ids = {key: key if key in present else obo_id(key) for key in [*document.concepts, *merged]}
    wanted = {
        ids[key]: _flattened(record, ids, document.language) for key, record in document.concepts.items()
    }
    patcher = _Patcher(source, wanted, part_of_relations(files, options))
    patcher.follow(present, {ids[old]: ids[new] for old, new in merged.items() if ids[old] in present})
    if present.keys() - wanted.keys():
        present = _concepts_in(source, options)
    patcher.apply(present)
    notes = _language_notes(document) + [
        f"{skipped}, and is left out." for file in files for skipped in file.skipped
    ]
    if patcher.weakened:
        notes.append(
            "Logical definitions that named a removed link or concept now only state superclasses, "
            f"for {examples(patcher.weakened)}."
        )
    if any(record.kind == "instance" and record.equivalents for record in document.concepts.values()):
        notes.append("Equivalences between instances, which OBO cannot state.")
    if patcher.promoted:
        notes.append(f"{counted(patcher.promoted, 'derived link')} became asserted.")
    return _text(source).encode(), notes


class _Patcher:
    def __init__(self, source: OboFile, wanted: Mapping[str, ConceptRecord], relations: set[str]) -> None:
        self.source, self.wanted, self.relations = source, wanted, relations
        self.stanzas = {stanza.id: stanza for stanza in source.stanzas if stanza.kind in ("Term", "Instance")}
        self.weakened: dict[str, None] = {}
        self.promoted = 0

    def follow(self, present: Mapping[str, ConceptRecord], merged: Mapping[str, str]) -> None:
        """Carries merges, removals and new names through every line that refers to a concept."""
        gone = present.keys() - self.wanted.keys()
        renamed = {
            key: key for key in present.keys() - gone if present[key].labels != self.wanted[key].labels
        }
        for old, new in sorted(merged.items()):
            if old in self.stanzas:
                editing.absorb(self._stanza(new), self.stanzas[old])
        self.source.stanzas = [
            stanza for stanza in self.source.stanzas if stanza.id not in gone or stanza.kind == "Typedef"
        ]
        header = Stanza("", "", self.source.header)
        targets, removed, absorbing = renamed | dict(merged), gone - merged.keys(), set(merged.values())
        for stanza in [header, *self.source.stanzas] if gone or renamed else ():
            named = {editing.target_of(*line) for line in stanza.lines}
            if not named.isdisjoint(targets.keys()) or stanza.id in absorbing:
                editing.redirect(stanza, targets, self._comment)
            if stanza.id in absorbing or not removed.isdisjoint(named):
                self._drop_references(stanza, (removed & named) | ({stanza.id} & absorbing))
        self.source.header = header.lines

    def _drop_references(self, stanza: Stanza, unwanted: set[str]) -> None:
        if editing.drop(stanza, editing.REFERENCE_TAGS, lambda *line: editing.target_of(*line) in unwanted):
            self.weakened[stanza.id] = None

    def apply(self, present: Mapping[str, ConceptRecord]) -> None:
        for key, record in sorted(self.wanted.items()):
            stanza, old = self._stanza(key), present.get(key) or ConceptRecord(key)
            self._set_texts(stanza, old, record)
            self._set_standing(stanza, old, record)
            self._set_links(stanza, old, record)

    def _stanza(self, key: str) -> Stanza:
        if key not in self.stanzas:
            self.stanzas[key] = Stanza("Instance" if self.wanted[key].kind == "instance" else "Term", key)
            self.source.stanzas.append(self.stanzas[key])
        return self.stanzas[key]

    def _comment(self, key: str) -> str:
        return " ".join(self.wanted[key].labels.get("", "").split())

    def _refer(self, stanza: Stanza, tag: str, key: str) -> None:
        editing.insert(stanza, *editing.retargeted((tag, ""), key, self._comment(key)))

    def _set_texts(self, stanza: Stanza, old: ConceptRecord, new: ConceptRecord) -> None:
        if old.labels != new.labels:
            editing.drop(stanza, ["name"])
            if new.labels:
                editing.insert(stanza, "name", escape_text(new.labels[""]))
        if old.definitions != new.definitions:
            references = after_quote(dict(stanza.lines).get("def", ""))
            editing.drop(stanza, ["def"])
            if new.definitions:
                editing.insert(stanza, "def", quote(new.definitions[""]) + references)
        before, after = set(old.synonyms.get("", ())), set(new.synonyms.get("", ()))
        if before - after:
            editing.drop(stanza, SYNONYM_TAGS, lambda _, value: quoted_text(value) not in after)
        for text in sorted(after - before):
            editing.insert(stanza, "synonym", f"{quote(text)} RELATED []")

    def _set_standing(self, stanza: Stanza, old: ConceptRecord, new: ConceptRecord) -> None:
        if old.deprecated != new.deprecated:
            editing.drop(stanza, ["is_obsolete"])
            if new.deprecated:
                editing.insert(stanza, "is_obsolete", "true")
        if old.replaced_by != new.replaced_by:
            editing.drop(stanza, ["replaced_by"])
            if new.replaced_by:
                editing.insert(stanza, "replaced_by", escape_id(new.replaced_by))
        if set(old.alt_ids).difference(new.alt_ids):
            editing.drop(stanza, ["alt_id"], lambda _, value: first_word(value) not in new.alt_ids)
        for former in sorted(set(new.alt_ids).difference(old.alt_ids, [new.id])):
            editing.insert(stanza, "alt_id", escape_id(former))

    def _set_links(self, stanza: Stanza, old: ConceptRecord, new: ConceptRecord) -> None:
        lost = old.parents.keys() - new.parents.keys()
        if lost and editing.drop(
            stanza, LINK_TAGS, lambda tag, value: link_of(tag, value, self.relations)[0] in lost
        ):
            self.weakened[new.id] = None
        for parent, origin in sorted(new.parents.items()):
            if old.parents.get(parent) not in ("asserted", origin):
                self._refer(stanza, "instance_of" if new.kind == "instance" else "is_a", parent)
                self.promoted += origin == "derived"
        if unequal := set(old.equivalents).difference(new.equivalents):
            editing.drop(stanza, ["equivalent_to"], lambda _, value: first_word(value) in unequal)
        for other in sorted(set(new.equivalents).difference(old.equivalents)):
            if new.id < other:
                self._refer(stanza, "equivalent_to", other)


def _concepts_in(source: OboFile, options: ReadOptions) -> dict[str, ConceptRecord]:
    draft = Draft()
    add_concepts(draft, [source], options)
    return draft.finish("").concepts


def _flattened(record: ConceptRecord, ids: Mapping[str, str], language: str) -> ConceptRecord:
    """The record as OBO can hold it: with short ids, and texts without a language."""
    label, definition = pick_text(record.labels, "", language), pick_text(record.definitions, "", language)
    return replace(
        record,
        id=ids[record.id],
        labels={"": label} if label else {},
        definitions={"": definition} if definition else {},
        synonyms={"": [*texts for texts in record.synonyms.values()]},
        parents={ids[parent]: origin for parent, origin in record.parents.items()},
        equivalents=[ids[other] for other in record.equivalents if record.kind == "class"],
        replaced_by=ids.get(record.replaced_by, ""),
        alt_ids=[ids.get(former, former) for former in record.alt_ids],
    )


def _language_notes(document: OntologyDocument) -> list[str]:
    records = document.concepts.values()
    extra = sum(max(len(texts) - 1, 0) for record in records for texts in (record.labels, record.definitions))
    if extra:
        return [
            "OBO has one name and one definition for each term, without language tags: "
            f"{counted(extra, 'translation')} left out."
        ]
    tagged = any(tag for record in records for tag in [*record.labels, *record.definitions, *record.synonyms])
    return ["Language tags, which OBO does not have."] if tagged else []


def _joined(files: Sequence[OboFile], title: str) -> OboFile:
    """Several files as one, with one stanza for each id."""
    if not files:
        named = [("property_value", f"http://purl.org/dc/terms/title {quote(title)} xsd:string")]
        return OboFile([("format-version", "1.4"), *(named if title else [])])
    joined, stanzas = OboFile(list(files[0].header)), dict[tuple[str, str], Stanza]()
    for parsed in files[1:]:
        _extend(joined.header, parsed.header, _ONCE_IN_HEADER)
    for parsed in files:
        for stanza in parsed.stanzas:
            if (first := stanzas.setdefault((stanza.kind, stanza.id), stanza)) is not stanza:
                _extend(first.lines, stanza.lines, _ONCE_IN_STANZA)
    joined.stanzas = list(stanzas.values())
    return joined


def _extend(lines: list[Line], more: list[Line], only_once: set[str]) -> None:
    taken = only_once.intersection(tag for tag, _ in lines)
    lines += [line for line in more if line[0] not in taken and line not in lines]


def _text(source: OboFile) -> str:
    def block(lines: list[Line]) -> str:
        return "".join(f"!{value}\n" if tag == "!" else f"{tag}: {value}\n" for tag, value in lines)

    stanzas = sorted(source.stanzas, key=lambda stanza: stanza.kind == "Typedef")
    return block(source.header) + "".join(
        f"\n[{stanza.kind}]\nid: {escape_id(stanza.id)}\n{block(stanza.lines)}" for stanza in stanzas
    )
