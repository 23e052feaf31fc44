"""Collects what the readers find, and checks it into one consistent document."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from core import limits
from core.errors import InputError

from .ids import obo_id
from .records import ConceptRecord, OntologyDocument
from .wording import counted, examples

_NAMESPACE = re.compile(r".*[#/]|.*:|")
_NAMESPACE_SAMPLE = 2000


@dataclass(slots=True)
class Draft:
    """Concepts whose links may still point anywhere."""

    concepts: dict[str, ConceptRecord] = field(default_factory=dict)
    title: str = ""
    names: set[str] = field(default_factory=set)  # what an import may call the files that were read
    imports: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    derived_links: int = 0  # counted as they come, since many classes can share one long definition

    def concept(self, concept_id: str) -> ConceptRecord:
        """The record with this id, made on first use."""
        record = self.concepts.get(concept_id)
        if record is None:
            if len(self.concepts) >= limits.CONCEPTS:
                raise InputError(f"The ontology has more than the limit of {limits.CONCEPTS:,} concepts.")
            if len(concept_id) > limits.ID_LENGTH:
                raise InputError(
                    f"The id “{concept_id[:60]}…” is longer than the limit of {limits.ID_LENGTH} characters."
                )
            record = self.concepts[concept_id] = ConceptRecord(concept_id)
        return record

    def rename(self, new_ids: Mapping[str, str]) -> None:
        """Gives concepts named by IRI another id, joining them with a concept that has it already."""
        if not new_ids:
            return
        records, self.concepts = self.concepts, {}
        for record in records.values():
            if record.id in new_ids:
                record.id, record.iri = new_ids[record.id], record.id
            record.parents = {new_ids.get(key, key): origin for key, origin in record.parents.items()}
            record.equivalents = [new_ids.get(other, other) for other in record.equivalents]
            record.replaced_by = new_ids.get(record.replaced_by, record.replaced_by)
            record.alt_ids = [former for former in record.alt_ids if former != record.id]
            if (kept := self.concepts.setdefault(record.id, record)) is not record:
                _absorb(kept, record)

    def finish(self, format_name: str) -> OntologyDocument:
        self._settle_links()
        self._settle_equivalents()
        self._settle_replacements()
        if cycle := _find_cycle(self.concepts):
            self.warnings.append(
                f"The links form at least one cycle, through {examples(cycle, 5)}. "
                "Concepts on a cycle share one interest."
            )
        known = {_import_key(name) for name in self.names}
        missing = [name for name in dict.fromkeys(self.imports) if _import_key(name) not in known]
        self.warnings += [
            f"The import {name} was not fetched. Add its file to include its concepts." for name in missing
        ]
        return OntologyDocument(
            self.concepts,
            format_name,
            self.title,
            self._language(),
            self._namespace(),
            missing,
            self.warnings,
        )

    def _settle_links(self) -> None:
        looped, named = [], []
        for record in self.concepts.values():
            if record.parents.pop(record.id, None):
                looped.append(record.id)
            for parent in record.parents:
                if parent not in self.concepts:
                    named.append(parent)
        undeclared = list(dict.fromkeys(named))
        for parent in undeclared:
            self.concept(parent)
        self.warn_undeclared(undeclared)
        if looped:
            self.warnings.append(
                f"Left out {counted(len(looped), 'link')} from a concept to itself: {examples(looped)}."
            )

    def warn_undeclared(self, parents: list[str]) -> None:
        if parents:
            self.warnings.append(
                f"Added {counted(len(parents), 'concept')} named as a parent but not declared: "
                f"{examples(parents)}."
            )

    def _settle_equivalents(self) -> None:
        """Lists each equivalence between two concepts on both of them."""
        partners: dict[str, set[str]] = {}
        for record in self.concepts.values():
            for other in record.equivalents:
                if other != record.id and other in self.concepts:
                    partners.setdefault(record.id, set()).add(other)
                    partners.setdefault(other, set()).add(record.id)
            record.equivalents.clear()
        for concept_id, others in partners.items():
            self.concepts[concept_id].equivalents = sorted(others)

    def _settle_replacements(self) -> None:
        replaced = [record for record in self.concepts.values() if record.replaced_by]
        if any(record.replaced_by not in self.concepts for record in replaced):
            current = {obo_id(key): key for key in self.concepts}
            current |= {former: key for key, record in self.concepts.items() for former in record.alt_ids}
            for record in replaced:
                if record.replaced_by not in self.concepts:
                    record.replaced_by = current.get(record.replaced_by, "")
        for record in replaced:
            if record.replaced_by == record.id:
                record.replaced_by = ""
        if lost := [record.id for record in replaced if not record.replaced_by]:
            self.warnings.append(
                f"The replacement of {counted(len(lost), 'concept')} is not in the ontology: "
                f"{examples(lost)}."
            )

    def _language(self) -> str:
        """The language with most labels. English wins if it has nearly as many."""
        tags = Counter(*record.labels for record in self.concepts.values())
        most = max(sorted(tags), key=tags.__getitem__, default="")
        return "en" if tags["en"] and tags["en"] >= 0.9 * tags[most] else most

    def _namespace(self) -> str:
        sample = islice(self.concepts, 0, None, len(self.concepts) // _NAMESPACE_SAMPLE + 1)
        starts = Counter(match[0] for key in sample if " " not in key and (match := _NAMESPACE.match(key)))
        return max(sorted(starts), key=starts.__getitem__, default="")


def distinct_names(concept_id: str, names: list[str]) -> list[str]:
    """A concept's synonyms, former ids or equivalents, each once."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) > limits.OTHER_NAMES:
        raise InputError(
            f"“{concept_id[:60]}” has more than the limit of {limits.OTHER_NAMES:,} other names."
        )
    return distinct


def _absorb(kept: ConceptRecord, other: ConceptRecord) -> None:
    kept.labels = other.labels | kept.labels
    kept.definitions = other.definitions | kept.definitions
    kept.parents = other.parents | kept.parents
    for language, synonyms in other.synonyms.items():
        kept.synonyms[language] = list(dict.fromkeys(kept.synonyms.get(language, []) + synonyms))
    kept.equivalents += other.equivalents
    kept.alt_ids = list(dict.fromkeys(kept.alt_ids + other.alt_ids))
    kept.deprecated |= other.deprecated
    kept.replaced_by = kept.replaced_by or other.replaced_by


def _import_key(name: str) -> str:
    """An import matches a file by its last name, whatever the host, folder or extension."""
    last = name.rstrip("#/").rpartition("/")[2][-limits.ID_LENGTH :].lower()
    return re.sub(r"(\.(owl|rdf|ttl|obo|nt|json|jsonld|owx|ofn|xml|gz))+$", "", last)


def _find_cycle(concepts: Mapping[str, ConceptRecord]) -> list[str]:
    """The concepts of one cycle, or none. Walks without recursion, so depth does not matter."""
    done: set[str] = set()
    for start, record in concepts.items():
        if done.issuperset(record.parents):
            done.add(start)
            continue
        path = {start: iter(record.parents)}
        while path:
            parent = next(path[next(reversed(path))], None)
            if parent is None:
                done.add(path.popitem()[0])
            elif parent in path:
                walked = list(path)
                return walked[walked.index(parent) :]
            elif parent not in done:
                path[parent] = iter(concepts[parent].parents)
    return []
