"""Makes a graph read as the edited concepts, changing only the statements that differ."""

from collections.abc import Mapping

from ..draft import Draft
from ..ids import is_part_of
from ..records import ConceptRecord, ReadOptions
from . import vocabulary as v
from .concepts import add_concepts, implied_parent, texts
from .editing import GraphEditor
from .graph import Graph, Literal, Term
from .style import Style

Concepts = Mapping[str, ConceptRecord]


def concepts_in(graph: Graph, options: ReadOptions) -> dict[str, ConceptRecord]:
    """The graph's concepts by IRI."""
    draft = Draft()
    add_concepts(draft, graph, options)
    return draft.finish("").concepts


class Patcher:
    """Applies records, whose ids and links are IRIs, to the graph of an editor."""

    def __init__(self, editor: GraphEditor, wanted: Concepts, style: Style, options: ReadOptions) -> None:
        self.editor, self.graph = editor, editor.graph
        self.wanted, self.style, self.options = wanted, style, options

    def apply(self, present: Concepts) -> None:
        """`present` is what the graph reads as now."""
        in_order = sorted(self.wanted.items())
        for iri, record in in_order:
            if iri not in present:
                self._declare(record)
        for iri, record in in_order:
            old = present.get(iri) or ConceptRecord(iri)
            if old != record or iri not in present:
                self._set_labels(old, record)
                self._set_definitions(old, record)
                self._set_synonyms(old, record)
                self._set_standing(old, record)
                self._set_links(old, record)
                self._set_equivalents(old, record)
                if old.parents.keys() != record.parents.keys() or iri not in present:
                    self._set_top(record)
        # A class that only its links made known needs a declaration once they are gone.
        unlinked = {*self._lost_ends(iri, old) for iri, old in present.items()}
        for iri in sorted(unlinked):
            if {v.CONCEPT, *v.CLASS_TYPES}.isdisjoint(self.graph.objects(iri, v.TYPE)):
                self._declare(self.wanted[iri])

    def _lost_ends(self, iri: str, old: ConceptRecord) -> set[str]:
        lost = old.parents.keys() - self.wanted[iri].parents.keys() if iri in self.wanted else set()
        ends = {iri, *lost} if lost else set()
        return {end for end in ends if end in self.wanted and self.wanted[end].kind == "class"}

    def _declare(self, record: ConceptRecord) -> None:
        kind = v.INDIVIDUAL if record.kind == "instance" else self.style.concept_type
        self.editor.add(record.id, v.TYPE, kind)
        if kind == v.CONCEPT and self.style.scheme:
            self.editor.add(record.id, v.IN_SCHEME, self.style.scheme)

    def _add_text(self, iri: str, predicate: str, language: str, text: str) -> None:
        if predicate.startswith(v.SKOSXL):
            label = self.graph.blank()
            self.editor.add(iri, predicate, label)
            self.editor.add(label, v.TYPE, v.SKOSXL + "Label")
            iri, predicate = label, v.LITERAL_FORM
        self.editor.add(iri, predicate, Literal(text, language))

    def _texts_in(self, iri: str, predicates: tuple[str, ...], language: str) -> list[tuple[str, Term, str]]:
        found = texts(self.graph, iri, predicates)
        return [(predicate, value, text) for predicate, value, tag, text in found if tag == language]

    def _set_labels(self, old: ConceptRecord, new: ConceptRecord) -> None:
        """A new label replaces the old on every label predicate that the concept uses."""
        for language in _changed(old.labels, new.labels):
            stated, text = self._texts_in(new.id, v.LABELS, language), new.labels.get(language)
            for predicate, value, _ in stated:
                if text:
                    self.editor.replace_text(new.id, predicate, value, Literal(text, language))
                else:
                    self.editor.remove(new.id, predicate, value)
            if text and not stated:
                self._add_text(new.id, self.style.label, language, text)

    def _set_definitions(self, old: ConceptRecord, new: ConceptRecord) -> None:
        """Only the statement that was read as the definition changes; other comments stay."""
        for language in _changed(old.definitions, new.definitions):
            stated, text = self._texts_in(new.id, v.DEFINITIONS, language), new.definitions.get(language)
            if not stated:
                self._add_text(new.id, self.style.definition, language, new.definitions[language])
                continue
            rivals = [found for found in stated if found[0] == stated[0][0]]
            predicate, value, _ = min(rivals, key=lambda found: found[2])
            if text and (len(rivals) == 1 or predicate == v.DEFINITION):
                self.editor.replace_text(new.id, predicate, value, Literal(text, language))
                continue
            self.editor.remove(new.id, predicate, value)
            if text:  # under the predicate that wins over those that remain
                self._add_text(new.id, v.DEFINITION, language, text)

    def _set_synonyms(self, old: ConceptRecord, new: ConceptRecord) -> None:
        for predicate, value, language, text in list(texts(self.graph, new.id, v.SYNONYMS)):
            if text not in new.synonyms.get(language, ()):
                self.editor.remove(new.id, predicate, value)
        for language, synonyms in sorted(new.synonyms.items()):
            for text in sorted(set(synonyms).difference(old.synonyms.get(language, ()))):
                self._add_text(new.id, self.style.synonym, language, text)

    def _set_standing(self, old: ConceptRecord, new: ConceptRecord) -> None:
        iri = new.id
        if old.deprecated != new.deprecated:
            self._clear(iri, v.DEPRECATED)
            if v.DEPRECATED_CLASS in self.graph.objects(iri, v.TYPE):
                self.editor.remove(iri, v.TYPE, v.DEPRECATED_CLASS)
                self._declare(new)
            if new.deprecated:
                self.editor.add(iri, v.DEPRECATED, Literal("true", "", v.XSD + "boolean"))
        if old.replaced_by != new.replaced_by:
            self._clear(iri, *v.REPLACEMENTS)
            if new.replaced_by:
                self.editor.add(iri, self.style.replacement, new.replaced_by)
        for predicate, value, _, text in list(texts(self.graph, iri, v.FORMER_IDS)):
            if text not in new.alt_ids:
                self.editor.remove(iri, predicate, value)
        for former in sorted(set(new.alt_ids).difference(old.alt_ids)):
            self.editor.add(iri, v.ALT_ID, Literal(former))

    def _clear(self, iri: str, *predicates: str) -> None:
        for predicate in predicates:
            for value in self.graph.objects(iri, predicate):
                self.editor.remove(iri, predicate, value)

    def _set_links(self, old: ConceptRecord, new: ConceptRecord) -> None:
        if lost := old.parents.keys() - new.parents.keys():
            self.editor.weaken(new.id, lambda part: implied_parent(self.graph, part, self.options) in lost)
        for parent in sorted(lost):
            self._unlink(new, parent)
        for parent, origin in sorted(new.parents.items()):
            if old.parents.get(parent) not in ("asserted", origin):
                self._link(new, parent)

    def _unlink(self, record: ConceptRecord, parent: str) -> None:
        predicates = [v.TYPE if record.kind == "instance" else v.SUBCLASS_OF, v.BROADER]
        if self.options.part_of:
            predicates += filter(is_part_of, self.graph.about.get(record.id, ()))
        for predicate in predicates:
            self.editor.remove(record.id, predicate, parent)
        self.editor.remove(parent, v.NARROWER, record.id)

    def _link(self, record: ConceptRecord, parent: str) -> None:
        # Below an instance, rdfs:subClassOf or rdf:type would turn that instance into a class.
        if self.wanted[parent].kind == "instance" or self._is_skos(record.id) or self._is_skos(parent):
            if self.style.broader:
                self.editor.add(record.id, v.BROADER, parent)
            if self.style.narrower:
                self.editor.add(parent, v.NARROWER, record.id)
        else:
            self.editor.add(record.id, v.TYPE if record.kind == "instance" else v.SUBCLASS_OF, parent)

    def _is_skos(self, iri: str) -> bool:
        return v.CONCEPT in self.graph.objects(iri, v.TYPE)

    def _set_equivalents(self, old: ConceptRecord, new: ConceptRecord) -> None:
        for other in sorted(set(old.equivalents).difference(new.equivalents)):
            for predicate in (v.EQUIVALENT, v.SAME_AS):
                self.editor.remove(new.id, predicate, other)
        for other in sorted(set(new.equivalents).difference(old.equivalents)):
            if new.id < other:
                self.editor.add(new.id, v.SAME_AS if new.kind == "instance" else self.style.same, other)

    def _set_top(self, record: ConceptRecord) -> None:
        """Keeps a scheme's top concepts in step with the links."""
        if not self._is_skos(record.id):
            return
        if record.parents:
            self._clear(record.id, v.TOP_CONCEPT_OF)
            for scheme in self.editor.subjects(v.HAS_TOP_CONCEPT, record.id):
                self.editor.remove(scheme, v.HAS_TOP_CONCEPT, record.id)
        elif self.style.scheme and not record.deprecated:
            self.editor.add(record.id, v.TOP_CONCEPT_OF, self.style.scheme)
            self.editor.add(self.style.scheme, v.HAS_TOP_CONCEPT, record.id)


def _changed(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return sorted(tag for tag in old.keys() | new.keys() if old.get(tag, "") != new.get(tag, ""))
