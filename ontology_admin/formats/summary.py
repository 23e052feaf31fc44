"""The counts that describe an ontology."""

from collections.abc import Iterable

from .records import ConceptRecord

SUMMARY_TITLES = {
    "classes": "Classes",
    "instances": "Instances",
    "deprecated": "Deprecated concepts",
    "asserted_links": "Asserted links",
    "derived_links": "Derived links",
    "inferred_links": "Inferred links",
    "instance_links": "Links from instances",
    "several_parents": "Classes with several parents",
    "roots": "Roots",
}


def summarise(records: Iterable[ConceptRecord]) -> dict[str, int]:
    """Counts under the keys of SUMMARY_TITLES. All but "deprecated" cover live concepts only."""
    listed = list(records)
    live = {record.id: record for record in listed if not record.deprecated}
    counts = dict.fromkeys(SUMMARY_TITLES, 0)
    counts["deprecated"] = len(listed) - len(live)
    for record in live.values():
        origins = [origin for parent, origin in record.parents.items() if parent in live]
        if record.kind == "instance":
            counts["instances"] += 1
            counts["instance_links"] += len(origins)
            continue
        counts["classes"] += 1
        counts["several_parents"] += len(origins) > 1
        counts["roots"] += not origins
        for origin in origins:
            counts[f"{origin}_links"] += 1
    return counts
