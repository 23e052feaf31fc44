"""Finds the concepts and links in OBO stanzas."""

from collections.abc import Sequence

from ..draft import Draft, distinct_names
from ..ids import is_part_of, obo_iri
from ..records import ConceptRecord, Origin, ReadOptions
from .syntax import OboFile, Stanza, first_word, plain_text, quoted_text, words

SYNONYM_TAGS = {"synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym"}
LINK_TAGS = {"is_a", "instance_of", "intersection_of", "relationship"}
SKIPPED_LINES_SHOWN = 10


def add_concepts(draft: Draft, files: Sequence[OboFile], options: ReadOptions) -> None:
    idspaces: dict[str, str] = {}
    for parsed in files:
        idspaces |= _read_header(draft, parsed)
    relations = part_of_relations(files, options)
    for parsed in files:
        for stanza in parsed.stanzas:
            if is_concept(stanza, options):
                record = draft.concept(stanza.id)
                record.iri = obo_iri(stanza.id, idspaces)
                read_stanza(record, stanza, relations)


def is_concept(stanza: Stanza, options: ReadOptions) -> bool:
    return stanza.kind == "Term" or (stanza.kind == "Instance" and options.instances)


def part_of_relations(files: Sequence[OboFile], options: ReadOptions) -> set[str]:
    """The relations that count as hierarchy under these options."""
    if not options.part_of:
        return set()
    typedefs = [stanza for parsed in files for stanza in parsed.stanzas if stanza.kind == "Typedef"]
    return {"part_of", "BFO:0000050", "OBO_REL:part_of"} | {
        stanza.id
        for stanza in typedefs
        if any(
            map(is_part_of, [stanza.id, *(plain_text(value) for tag, value in stanza.lines if tag == "name")])
        )
    }


def link_of(tag: str, value: str, relations: set[str]) -> tuple[str, Origin]:
    """The parent that a line with one of LINK_TAGS gives ("" for none), and the link's origin."""
    origin: Origin = "asserted" if tag in ("is_a", "instance_of") else "derived"
    named = [first_word(value)] if origin == "asserted" else words(value)
    if len(named) == 2 and named[0] in relations:
        return named[1], origin
    is_link = len(named) == 1 and tag != "relationship" and named[0] != "owl:Thing"
    return (named[0] if is_link else ""), origin


def read_stanza(record: ConceptRecord, stanza: Stanza, relations: set[str]) -> None:
    """Adds what a stanza says. Of several names, definitions or replacements, the first counts."""
    if stanza.kind == "Instance":
        record.kind = "instance"
    for tag, value in stanza.lines:
        if tag in SYNONYM_TAGS:
            if text := quoted_text(value):
                record.synonyms.setdefault("", []).append(text)
        elif tag in LINK_TAGS:
            parent, origin = link_of(tag, value, relations)
            if parent and record.parents.get(parent) != "asserted":
                record.parents[parent] = origin
        elif tag == "name" and (text := plain_text(value)):
            record.labels.setdefault("", text)
        elif tag == "def" and (text := quoted_text(value)):
            record.definitions.setdefault("", text)
        elif tag == "alt_id" and (former := first_word(value)):
            record.alt_ids.append(former)
        elif tag == "is_obsolete":
            record.deprecated = first_word(value).lower() == "true"
        elif tag == "replaced_by":
            record.replaced_by = record.replaced_by or first_word(value)
        elif tag == "equivalent_to":
            record.equivalents.append(first_word(value))
    if synonyms := record.synonyms.get(""):
        record.synonyms[""] = distinct_names(record.id, synonyms)
    if record.alt_ids:
        record.alt_ids = distinct_names(record.id, record.alt_ids)


def _read_header(draft: Draft, parsed: OboFile) -> dict[str, str]:
    """Notes the file's name, title, imports and unusable lines. Returns its id spaces."""
    idspaces, name, title = {}, "", ""
    for tag, value in parsed.header:
        match tag, words(value):
            case "idspace", [prefix, iri, *_]:
                idspaces[prefix] = iri
            case "import", [imported]:
                draft.imports.append(imported)
            case "ontology", [name]:
                draft.names.add(name)
            case "property_value", [key, *_] if key.endswith((":title", "/title")) and '"' in value:
                title = quoted_text(value[value.index('"') :])
    draft.title = draft.title or title or name
    draft.warnings += [f"{skipped}, so it was skipped." for skipped in parsed.skipped[:SKIPPED_LINES_SHOWN]]
    if (more := len(parsed.skipped) - SKIPPED_LINES_SHOWN) > 0:
        draft.warnings.append(f"Further lines skipped in that file: {more:,}.")
    return idspaces
