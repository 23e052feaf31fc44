"""Quality checks that need only the ontology. Inferred links are the reasoner's, and are not judged."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.memo import Memo
from ontology_admin.curation.findings import Check, Description, by_editing, by_operations
from ontology_admin.curation.reasoning import links_of_origin
from ontology_admin.formats.collector import collector_paused
from ontology_admin.formats.wording import counted, examples
from ontology_admin.models import Ontology
from ontology_admin.snapshot import Flags, Keys, Snapshot, Structure
from ontology_admin.store import json_text

LINKS_OFFERED = 4

_checks: Memo[list[Check]] = Memo(size=4)


def structural_checks(ontology: Ontology, snapshot: Snapshot) -> list[Check]:
    return _checks.get((ontology.uid, snapshot.revision), lambda: _run(ontology, snapshot))


@collector_paused()
def _run(ontology: Ontology, snapshot: Snapshot) -> list[Check]:
    structure = snapshot.structure
    live = ~(structure.removed | structure.deprecated)
    links = structure.links[live[structure.links].all(axis=1)]
    stated = replace(structure, links=links[~_has_origin(ontology, snapshot, links, "inferred")])
    derived = _has_origin(ontology, snapshot, stated.links, "derived")
    unlabelled = live & _is_empty(ontology, len(live), "labels")
    undefined = live & ~snapshot.is_instance & _is_empty(ontology, len(live), "definitions")
    return [
        _cycles(snapshot, stated),
        _redundant_links(snapshot, stated, set(map(tuple, stated.links[derived].tolist()))),
        _orphans(snapshot, live),
        _missing(
            snapshot,
            unlabelled,
            "labels",
            "Without a label, a concept is shown by the end of its id.",
            "rename",
        ),
        _repeated_labels(snapshot, live & ~unlabelled),
        _missing(
            snapshot,
            undefined,
            "definitions",
            "A definition tells others what belongs in a class.",
            "annotate",
        ),
    ]


def _has_origin(ontology: Ontology, snapshot: Snapshot, links: Keys, origin: str) -> Flags:
    index, size = snapshot.index, len(snapshot.ids)
    known = (link for link in links_of_origin(ontology, origin) if link[0] in index and link[1] in index)
    codes = [index[child] * size + index[parent] for child, parent in known]
    return np.isin(links[:, 0].astype(np.int64) * size + links[:, 1], codes)


def _is_empty(ontology: Ontology, size: int, field: str) -> Flags:
    rows = ontology.concepts.alias(text=json_text(field)).filter(text="{}", key__lt=size)
    empty = np.zeros(size, bool)
    empty[list(rows.values_list("key", flat=True))] = True
    return empty


def _cycles(snapshot: Snapshot, stated: Structure) -> Check:
    ids, labels, groups = snapshot.ids, snapshot.labels, stated.cycle_groups
    cycles = defaultdict(list)
    for child, parent in stated.links[groups[stated.links[:, 0]] == groups[stated.links[:, 1]]].tolist():
        cycles[groups[child]].append((child, parent))

    def describe(links: list[tuple[int, int]]) -> Description:
        first = links[0][0]
        others = [labels[key] for key in dict.fromkeys(child for child, _ in links) if key != first]
        fixes = [
            by_operations(
                f"Unlink “{labels[child]}” from “{labels[parent]}”",
                {"op": "unlink", "concept": ids[child], "parent": ids[parent]},
            )
            for child, parent in links[:LINKS_OFFERED]
        ]
        return (
            first,
            f"On a cycle with {examples(others, 5)}.",
            [*fixes, by_editing("Merge", ids[first], "merge")],
        )

    explanation = "These concepts lie below themselves, so all on one cycle share a single interest."
    return Check("cycles", "Cycles", explanation, list(cycles.values()), describe, serious=True)


def _redundant_links(snapshot: Snapshot, stated: Structure, derived: set[tuple[int, ...]]) -> Check:
    def describe(found: tuple[int, int, int]) -> Description:
        child, parent, through = found
        detail = (
            f"Linked to “{snapshot.labels[parent]}”, which it reaches through “{snapshot.labels[through]}”."
        )
        unlink = {"op": "unlink", "concept": snapshot.ids[child], "parent": snapshot.ids[parent]}
        return child, detail, [by_operations("Remove the link", unlink)]

    found = [shortcut for shortcut in _shortcuts(stated) if shortcut[:2] not in derived]
    explanation = "These links say nothing new, and are shortcuts over which interest spreads too easily."
    return Check("redundant_links", "Redundant links", explanation, found, describe, serious=True)


def _shortcuts(stated: Structure) -> Iterator[tuple[int, int, int]]:
    """A child, a parent, and another parent that leads there too. All of them can go at once."""
    children, groups = stated.links[:, 0], stated.cycle_groups.tolist()
    starts, above = (
        np.searchsorted(children, np.arange(len(groups) + 1)).tolist(),
        stated.links[:, 1].tolist(),
    )
    for child in np.flatnonzero(np.bincount(children) > 1).tolist():
        parents = [key for key in above[starts[child] : starts[child + 1]] if groups[key] != groups[child]]
        through: dict[int, int] = {}
        for origin in parents:
            seen, waiting = {origin}, [origin]
            while waiting:
                key = waiting.pop()
                for higher in above[starts[key] : starts[key + 1]]:
                    if higher not in seen and higher not in through:
                        seen.add(higher)
                        waiting.append(higher)
            through |= {key: origin for key in seen if groups[key] != groups[origin]}
        yield from ((child, parent, through[parent]) for parent in parents if parent in through)


def _orphans(snapshot: Snapshot, live: Flags) -> Check:
    alone = live & (live.sum() > 1)
    alone[snapshot.structure.links] = alone[snapshot.structure.equivalents] = False

    def describe(key: int) -> Description:
        concept = snapshot.ids[key]
        return key, "", [by_editing("Move", concept, "move"), by_editing("Remove", concept, "remove")]

    explanation = (
        "These concepts have neither parents nor children, so little interest reaches or leaves them."
    )
    return Check("orphans", "Orphans", explanation, np.flatnonzero(alone).tolist(), describe)


def _missing(snapshot: Snapshot, lacking: Flags, what: str, explanation: str, dialog: str) -> Check:
    def describe(key: int) -> Description:
        return key, "", [by_editing(f"Add a {what.removesuffix('s')}", snapshot.ids[key], dialog)]

    return Check(
        f"missing_{what}", f"Missing {what}", explanation, np.flatnonzero(lacking).tolist(), describe
    )


def _repeated_labels(snapshot: Snapshot, labelled: Flags) -> Check:
    namesakes = defaultdict(list)
    for key in np.flatnonzero(labelled).tolist():
        namesakes[snapshot.labels[key].casefold()].append(key)

    def describe(keys: list[int]) -> Description:
        *others, last = keys
        places = [snapshot.describe_with_parent(key)["parent"] or "the top" for key in others]
        detail = f"Also the label of {counted(len(others), 'concept')} under {examples(places)}."
        concept = snapshot.ids[last]
        return last, detail, [by_editing("Rename", concept, "rename"), by_editing("Merge", concept, "merge")]

    explanation = (
        "People cannot tell these concepts apart, and feedback that names one by its label is refused."
    )
    found = [keys for keys in namesakes.values() if len(keys) > 1]
    return Check("repeated_labels", "Repeated labels", explanation, found, describe)
