"""Changes to a graph that keep it well formed: no stray blank nodes, no notes on statements that are gone."""

from collections.abc import Callable, Iterator

from . import vocabulary as v
from .concepts import conjuncts, superclass_parts
from .graph import Graph, Literal, Term, is_blank, is_named

Statement = tuple[str, str, Term]

_NOTE_PARTS = (v.ANNOTATED_SOURCE, v.ANNOTATED_PROPERTY, v.ANNOTATED_TARGET)
# Lists that stay true without one of their members.
_MEMBER_LISTS = (v.OWL + "members", v.OWL + "distinctMembers", v.SKOS + "memberList")
# What a merged concept does not hand on: its own identity and standing.
_NOT_INHERITED = {
    v.TYPE,
    v.DEPRECATED,
    v.SHORT_ID,
    v.TOP_CONCEPT_OF,
    *v.LABELS,
    *v.DEFINITIONS,
    *v.REPLACEMENTS,
}


class GraphEditor:
    """Edits a graph in place. `weakened` and `dropped` name the subjects of axioms that an edit broke."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.weakened: dict[str, None] = {}
        self.dropped: dict[str, None] = {}
        self._reversed = Graph()
        for subject, predicate, value in graph:
            if isinstance(value, str):
                self._reversed.add(value, predicate, subject)

    def add(self, subject: str, predicate: str, value: Term) -> None:
        self.graph.add(subject, predicate, value)
        if isinstance(value, str):
            self._reversed.add(value, predicate, subject)

    def add_list(self, members: list[Term]) -> str:
        return self.graph.add_list(members, self.add)

    def subjects(self, predicate: str, value: str) -> list[str]:
        return list(map(str, self._reversed.objects(value, predicate)))

    def remove(self, subject: str, predicate: str, value: Term) -> None:
        """Removes a statement, the notes on it, and whatever only it led to."""
        waiting = [(subject, predicate, value)]
        while waiting:
            statement = waiting.pop()
            notes = self._notes_on(statement)
            if not self._discard(*statement):
                continue
            for node in [*notes, *filter(self._is_stray, [statement[2]])]:
                waiting += self._statements_about(str(node))

    def replace_text(self, subject: str, predicate: str, old: Term, new: Literal) -> None:
        """Changes a text and keeps the notes on it. `old` may be a SKOS-XL label."""
        if isinstance(old, str):
            subject, predicate = (
                old,
                v.LITERAL_FORM if self.graph.value(old, v.LITERAL_FORM) else v.RDF + "value",
            )
            old = self.graph.value(subject, predicate)
        for note in self._notes_on((subject, predicate, old)):
            self._discard(note, v.ANNOTATED_TARGET, old)
            self.add(note, v.ANNOTATED_TARGET, new)
        self.add(subject, predicate, new)
        if old != new:
            self._discard(subject, predicate, old)

    def weaken(self, iri: str, unwanted: Callable[[Term], bool]) -> None:
        """Takes conjuncts out of what defines or subsumes a class.

        The rest of a definition stays as a superclass only: as a definition it would take in too much.
        """
        for statement, parts in list(self._superclasses(iri)):
            kept = [part for part in parts if not unwanted(part)]
            if len(kept) == len(parts):
                continue
            if len(kept) > 1:
                node = self.graph.blank()
                self.add(node, v.TYPE, v.CLASS)
                self.add(node, v.INTERSECTION, self.add_list(kept))
                kept = [node]
            for part in kept:
                self.add(iri, v.SUBCLASS_OF, part)
            self.remove(*statement)
            if self._is_stray(statement[0]):
                self._erase(statement[0])
            (self.dropped if statement[1] == v.SUBCLASS_OF else self.weakened)[iri] = None

    def forget(self, iri: str) -> None:
        """Removes every statement about a thing, and every axiom that cannot stand without it."""
        self._erase(iri)
        for subject, predicate, _ in self._statements_naming(iri):
            if iri not in self.graph.objects(subject, predicate):
                continue  # gone with an earlier axiom
            if is_named(subject) or (self._is_note(subject) and predicate not in _NOTE_PARTS):
                self.remove(subject, predicate, iri)
            elif not self._leave_list(subject, iri):
                self._drop_axioms_using(subject, iri)

    def redirect(self, old: str, new: str) -> None:
        """Makes what was said of or with `old` hold for `new`."""
        for subject, predicate, value in self._statements_about(old):
            if predicate in _NOT_INHERITED or value in (old, new):
                self.remove(subject, predicate, value)
        for subject, predicate, _ in self._statements_naming(old):
            if subject == new or predicate == v.HAS_TOP_CONCEPT:
                self.remove(subject, predicate, old)
            else:
                self._leave_list(subject, old, only_with=new)
        for _, predicate, value in self._statements_about(old):
            self._discard(old, predicate, value)
            self.add(new, predicate, value)
        for subject, predicate, _ in self._statements_naming(old):
            self._discard(subject, predicate, old)
            self.add(subject, predicate, new)

    def _discard(self, subject: str, predicate: str, value: Term) -> bool:
        if isinstance(value, str):
            self._reversed.discard(value, predicate, subject)
        return self.graph.discard(subject, predicate, value)

    def _erase(self, node: str) -> None:
        for statement in self._statements_about(node):
            self.remove(*statement)

    def _statements_about(self, node: str) -> list[Statement]:
        said = self.graph.about.get(node, {})
        return [(node, predicate, value) for predicate, values in said.items() for value in values]

    def _statements_naming(self, node: str) -> list[Statement]:
        said = self._reversed.about.get(node, {})
        return [
            (str(subject), predicate, node) for predicate, subjects in said.items() for subject in subjects
        ]

    def _is_stray(self, term: Term) -> bool:
        dependent = is_blank(term) or bool(self.graph.value(term, v.LITERAL_FORM))
        return dependent and term not in self._reversed.about

    def _is_note(self, node: str) -> bool:
        return bool(self.graph.value(node, v.ANNOTATED_SOURCE))

    def _notes_on(self, statement: Statement) -> list[str]:
        """The axiom annotations of a statement. They may hold a copy of an unnamed object."""
        subject, predicate, value = statement
        return [
            str(note)
            for note in self._reversed.objects(subject, v.ANNOTATED_SOURCE)
            if self.graph.value(note, v.ANNOTATED_PROPERTY) == predicate
            and self._shape(self.graph.value(note, v.ANNOTATED_TARGET)) == self._shape(value)
        ]

    def _shape(self, term: Term) -> list[Term]:
        """A term and all that hangs from it through blank nodes, without their names."""
        shape, seen, waiting = [], set(), [term]
        while waiting:
            term = waiting.pop()
            if not is_blank(term):
                shape.append(term)
            elif term not in seen:
                seen.add(term)
                for _, predicate, value in sorted(self._statements_about(term), key=lambda found: found[1]):
                    waiting += [predicate, value]
        return shape

    def _superclasses(self, iri: str) -> Iterator[tuple[Statement, list[Term]]]:
        for predicate, expression, parts in superclass_parts(self.graph, iri):
            yield (iri, predicate, expression), parts
        for node in filter(is_blank, self._reversed.objects(iri, v.EQUIVALENT)):
            yield (node, v.EQUIVALENT, iri), conjuncts(self.graph, node)

    def _leave_list(self, cell: str, member: str, only_with: str = "") -> bool:
        """Takes a member out of a list of disjoint or different things, if the cell is part of one."""
        head, seen = cell, {cell}
        while (before := str(self._reversed.value(head, v.REST))) and before not in seen:
            head = before
            seen.add(head)
        for owner, predicate, _ in self._statements_naming(head) if is_blank(head) else ():
            rest = [other for other in self.graph.members(head) if other != member]
            if predicate in _MEMBER_LISTS and (not only_with or only_with in rest):
                self.remove(owner, predicate, head)
                self.add(owner, predicate, self.add_list(rest))
                if len(rest) < 2 and is_blank(owner):
                    self._erase(owner)
                return True
        return False

    def _drop_axioms_using(self, node: str, iri: str) -> None:
        """Climbs from a blank node to each axiom that it is part of."""
        seen, waiting = {node}, [node]
        while waiting:
            node = waiting.pop()
            users = self._statements_naming(node)
            for defined in filter(is_named, self.graph.objects(node, v.EQUIVALENT)):
                self.weaken(defined, lambda part: iri in self._shape(part))
            if not users:
                self._erase(node)
            for subject, predicate, _ in users:
                if is_named(subject):
                    self.weaken(subject, lambda part: iri in self._shape(part))
                    if node in self.graph.objects(subject, predicate):
                        self.remove(subject, predicate, node)
                        self.dropped[subject] = None
                elif subject not in seen:
                    seen.add(subject)
                    waiting.append(subject)
