"""Finds the concepts and links in RDF statements."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from core import limits
from core.errors import InputError
from core.files import check_repeated_text

from ..draft import Draft
from ..extent import check_links
from ..ids import is_part_of
from ..labels import pick_text
from ..records import ConceptRecord, Kind, ReadOptions
from ..wording import counted
from . import vocabulary as v
from .graph import Graph, Literal, Term, is_blank, is_named

_LANGUAGE_TERMS = (v.RDF, v.RDFS, v.OWL, v.SKOS)  # their members are the file's machinery, not instances
_DETAILS = {*v.DEFINITIONS, *v.SYNONYMS, *v.FORMER_IDS, *v.REPLACEMENTS, v.DEPRECATED}
_VALUE = v.RDF + "value"
_is_part_of = lru_cache(maxsize=1024)(is_part_of)


def add_concepts(draft: Draft, graph: Graph, options: ReadOptions) -> None:
    """Adds the graph's concepts to the draft, under their IRIs."""
    _check_shared_texts(graph)
    kinds = _find_concepts(draft, graph, options)
    for iri, kind in kinds.items():
        record = draft.concept(iri)
        record.kind = kind
        if iri in graph.about:
            _describe(record, graph)
            _link(draft, record, graph, kinds, options)
    for iri, expression in reversed_definitions(graph):
        if iri in kinds:
            _derive(draft, draft.concepts[iri], graph, conjuncts(graph, expression), options)
    _link_skos(draft, graph, kinds)
    _read_header(draft, graph)


def _text_of(graph: Graph, node: str) -> Term:
    """That of a SKOS-XL label, or of a note with its text in rdf:value."""
    return graph.value(node, v.LITERAL_FORM) or graph.value(node, _VALUE)


def _check_shared_texts(graph: Graph) -> None:
    nodes = (node for node, said in graph.about.items() if v.LITERAL_FORM in said or _VALUE in said)
    lengths: dict[Term, int] = {
        node: len(literal.text) for node in nodes if isinstance(literal := _text_of(graph, node), Literal)
    }
    if lengths:
        used = sum(lengths.get(value, 0) for _, _, value in graph)
        check_repeated_text("Labels and notes that concepts share", used - sum(lengths.values()))


def texts(graph: Graph, subject: str, predicates: Sequence[str]) -> Iterator[tuple[str, Term, str, str]]:
    """The predicate, object, language and tidied text of each statement that gives a text."""
    said = graph.about.get(subject, {})
    for predicate in filter(said.__contains__, predicates):
        for value in said[predicate]:
            literal = value
            if isinstance(value, str):
                literal = _text_of(graph, value)
            if isinstance(literal, Literal) and (text := literal.text.replace("\0", "").strip()):
                yield predicate, value, literal.language.replace("\0", "").lower(), text


def best_texts(graph: Graph, subject: str, predicates: Sequence[str]) -> dict[str, str]:
    """One text a language: from the earliest predicate, and the first in alphabetical order."""
    best: dict[str, tuple[str, str]] = {}
    for predicate, _, language, text in texts(graph, subject, predicates):
        if language not in best or (best[language][0] == predicate and text < best[language][1]):
            best[language] = predicate, text
    return {language: text for language, (_, text) in sorted(best.items())}


def conjuncts(graph: Graph, expression: Term) -> list[Term]:
    """What an expression intersects, also through nested intersections. Any other expression gives itself."""
    found, seen, waiting = [], set(), [(expression, 0)]
    while waiting:
        term, depth = waiting.pop()
        if term in seen:
            continue
        seen.add(term)
        if is_blank(term) and (head := graph.value(term, v.INTERSECTION)):
            if depth >= limits.NESTING:
                raise InputError(f"A class expression is nested past the limit of {limits.NESTING}.")
            waiting += [(member, depth + 1) for member in reversed(graph.members(head))]
        else:
            found.append(term)
    return found


def implied_parent(graph: Graph, conjunct: Term, options: ReadOptions) -> str:
    """The parent that one conjunct of a superclass gives, or ""."""
    if options.part_of and is_blank(conjunct) and _is_part_of(str(graph.value(conjunct, v.ON_PROPERTY))):
        conjunct = graph.value(conjunct, v.SOME_VALUES)
    return conjunct if is_named(conjunct) and conjunct not in (v.THING, v.NOTHING) else ""


def superclass_parts(graph: Graph, iri: str) -> Iterator[tuple[str, Term, list[Term]]]:
    """The predicate, object and conjuncts of each unnamed class that defines or subsumes a class."""
    for predicate in (v.SUBCLASS_OF, v.EQUIVALENT):
        for expression in filter(is_blank, graph.objects(iri, predicate)):
            yield predicate, expression, conjuncts(graph, expression)
    for head in graph.objects(iri, v.INTERSECTION):
        yield v.INTERSECTION, head, [*conjuncts(graph, term) for term in graph.members(head)]


def reversed_definitions(graph: Graph) -> list[tuple[str, str]]:
    """Each (class, expression) of an equivalence written with the unnamed side first."""
    return [
        (defined, subject)
        for subject, said in graph.about.items()
        if v.EQUIVALENT in said and is_blank(subject)
        for defined in said[v.EQUIVALENT]
        if is_named(defined)
    ]


def _find_concepts(draft: Draft, graph: Graph, options: ReadOptions) -> dict[str, Kind]:
    classes: dict[str, Kind] = {}
    parents: list[str] = []
    for subject, said in graph.about.items():
        types = said.get(v.TYPE, ())
        if v.SUBCLASS_OF in said:
            parents += filter(is_named, said[v.SUBCLASS_OF])
        elif v.CONCEPT not in types and v.CLASS_TYPES.isdisjoint(types):
            continue
        if is_named(subject):
            classes[subject] = "class"
    known = {v.THING, v.NOTHING, *(record.iri for record in draft.concepts.values())}
    draft.warn_undeclared([iri for iri in dict.fromkeys(parents) if iri not in classes and iri not in known])
    classes |= dict.fromkeys(parents, "class")
    for iri in (v.THING, v.NOTHING):
        classes.pop(iri, None)
    if not options.instances:
        return classes
    having_members = {iri for iri in classes if not iri.startswith(_LANGUAGE_TERMS)}
    instances: dict[str, Kind] = {
        subject: "instance"
        for subject, said in graph.about.items()
        if subject not in classes
        and is_named(subject)
        and not having_members.isdisjoint(said.get(v.TYPE, ()))
    }
    for subject, said in graph.about.items():  # another name for an instance is a member of its classes too
        for other in filter(is_named, said.get(v.SAME_AS, ())):
            for one, alias in ((subject, other), (other, subject)):
                if one in instances and alias not in classes and v.TYPE in graph.about.get(alias, ()):
                    instances[alias] = "instance"
    return classes | instances


def _describe(record: ConceptRecord, graph: Graph) -> None:
    iri, said = record.id, graph.about[record.id]
    record.labels |= best_texts(graph, iri, v.LABELS)
    if _DETAILS.isdisjoint(said) and v.DEPRECATED_CLASS not in said.get(v.TYPE, ()):
        return
    record.definitions |= best_texts(graph, iri, v.DEFINITIONS)
    for language, text in sorted({found[2:] for found in texts(graph, iri, v.SYNONYMS)}):
        record.synonyms.setdefault(language, []).append(text)
    record.alt_ids += sorted({text for *_, text in texts(graph, iri, v.FORMER_IDS)})
    record.deprecated |= v.DEPRECATED_CLASS in said.get(v.TYPE, ()) or any(
        text.lower() in ("true", "1") for *_, text in texts(graph, iri, [v.DEPRECATED])
    )
    if replacements := [*said.get(predicate, ()) for predicate in v.REPLACEMENTS]:
        record.replaced_by = min(
            term if isinstance(term, str) else term.text.strip() for term in replacements
        )


def _link(
    draft: Draft, record: ConceptRecord, graph: Graph, kinds: dict[str, Kind], options: ReadOptions
) -> None:
    said = graph.about[record.id]
    upward, same = (v.TYPE, v.SAME_AS) if record.kind == "instance" else (v.SUBCLASS_OF, v.EQUIVALENT)
    for parent in said.get(upward, ()):
        if isinstance(parent, str) and kinds.get(parent) == "class":
            record.parents[parent] = "asserted"
    record.equivalents += filter(is_named, said.get(same, ()))
    for _, _, parts in superclass_parts(graph, record.id):
        _derive(draft, record, graph, parts, options)
    if options.part_of:
        for predicate in filter(_is_part_of, said):
            _derive(draft, record, graph, [whole for whole in said[predicate] if whole in kinds], options)


def _derive(
    draft: Draft, record: ConceptRecord, graph: Graph, parts: list[Term], options: ReadOptions
) -> None:
    draft.derived_links += len(parts)
    check_links(draft.derived_links)
    for part in parts:
        if (parent := implied_parent(graph, part, options)) and parent != record.id:
            record.parents.setdefault(parent, "derived")


def _link_skos(draft: Draft, graph: Graph, kinds: dict[str, Kind]) -> None:
    outside = set()
    for subject, said in graph.about.items():
        links = [(subject, parent) for parent in said.get(v.BROADER, ()) if isinstance(parent, str)]
        links += [(child, subject) for child in said.get(v.NARROWER, ()) if isinstance(child, str)]
        for child, parent in links:
            if child in kinds and parent in kinds:
                draft.concepts[child].parents[parent] = "asserted"
            else:
                outside.add((child, parent))
    if outside:
        draft.warnings.append(
            f"Left out {counted(len(outside), 'SKOS link')} to things that are not declared as skos:Concept."
        )


def _read_header(draft: Draft, graph: Graph) -> None:
    ontologies, schemes = graph.of_type(v.ONTOLOGY), graph.of_type(v.SCHEME)
    for subject in ontologies + schemes:
        draft.imports += filter(is_named, graph.objects(subject, v.IMPORTS))
        if len(graph.about[subject]) > 1:  # an importing file may give its import a type and nothing else
            draft.names |= {subject, *filter(is_named, graph.objects(subject, v.OWL + "versionIRI"))}
    for subject in ontologies + (schemes if len(schemes) == 1 else []):
        draft.title = draft.title or pick_text(best_texts(graph, subject, v.TITLES), "en", "")
