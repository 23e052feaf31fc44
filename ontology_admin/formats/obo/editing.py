"""Changes to OBO stanzas that keep them valid."""

from collections.abc import Callable, Collection, Mapping

from .syntax import Line, Stanza, escape_id, modifiers, words

_TAG_ORDER = {
    tag: place
    for place, tag in enumerate(
        [
            *("is_anonymous", "name", "namespace", "alt_id", "def", "comment", "subset", "synonym", "xref"),
            *("instance_of", "is_a", "intersection_of", "union_of", "equivalent_to", "disjoint_from"),
            *("relationship", "property_value", "created_by", "creation_date"),
            *("is_obsolete", "replaced_by", "consider"),
        ]
    )
}
# Tags whose last word may be a concept's id.
REFERENCE_TAGS = {
    *("is_a", "instance_of", "intersection_of", "union_of", "equivalent_to", "disjoint_from"),
    *("relationship", "replaced_by", "consider", "domain", "range", "property_value"),
}
# What a merged term hands on to the term that absorbs it.
_INHERITED = {
    "alt_id",
    "subset",
    "synonym",
    "xref",
    "is_a",
    "disjoint_from",
    "relationship",
    "property_value",
}


def insert(stanza: Stanza, tag: str, value: str) -> None:
    """Adds a line where OBO tools would put it."""
    earlier = (
        at for at, (other, _) in enumerate(stanza.lines, 1) if _TAG_ORDER.get(other, 99) <= _TAG_ORDER[tag]
    )
    if (tag, value) not in stanza.lines:
        stanza.lines.insert(max(earlier, default=0), (tag, value))


def drop(stanza: Stanza, tags: Collection[str], unwanted: Callable[[str, str], bool] | None = None) -> bool:
    """Removes lines, and says whether that broke a logical definition.

    What is left of a broken intersection stays as plain is_a and relationship lines.
    """
    gone = [line for line in stanza.lines if line[0] in tags and (unwanted is None or unwanted(*line))]
    broken = {tag for tag, _ in gone} & {"intersection_of", "union_of"}
    rest = [value for tag, value in stanza.lines if tag == "intersection_of" and (tag, value) not in gone]
    stanza.lines = [line for line in stanza.lines if line not in gone and line[0] not in broken]
    if "intersection_of" in broken:
        _state_plainly(stanza, rest)
    return bool(broken)


def target_of(tag: str, value: str) -> str:
    """The id that a line refers to, or ""."""
    named = words(value) if tag in REFERENCE_TAGS and not (tag == "property_value" and '"' in value) else []
    return named[-1] if named else ""


def retargeted(line: Line, target: str, comment: str) -> Line:
    tag, value = line
    parts = [*map(escape_id, [*words(value)[:-1], target]), modifiers(value), comment and f"! {comment}"]
    return tag, " ".join(filter(None, parts))


def absorb(stanza: Stanza, merged: Stanza) -> None:
    for tag, value in merged.lines:
        if tag in _INHERITED and (tag != "is_a" or stanza.kind == "Term"):
            insert(stanza, tag, value)
    _state_plainly(stanza, [value for tag, value in merged.lines if tag == "intersection_of"])


def redirect(stanza: Stanza, targets: Mapping[str, str], comment_of: Callable[[str], str]) -> None:
    """Points references at new targets, without repeating a line."""
    stated = {(tag, *words(value)) for tag, value in stanza.lines if tag in REFERENCE_TAGS}
    lines = []
    for line in stanza.lines:
        if (old := target_of(*line)) in targets:
            line = retargeted(line, targets[old], comment_of(targets[old]))
            if targets[old] != old and (line[0], *words(line[1])) in stated:
                continue
            stated.add((line[0], *words(line[1])))
        lines.append(line)
    stanza.lines = lines
    for tag in ("intersection_of", "union_of"):
        if len(single := [value for other, value in lines if other == tag]) == 1:
            stanza.lines.remove((tag, single[0]))
            _state_plainly(stanza, single)


def _state_plainly(stanza: Stanza, conjuncts: list[str]) -> None:
    for value in conjuncts:
        tag = "is_a" if len(words(value)) == 1 else "relationship"
        if not any(other == tag and words(stated) == words(value) for other, stated in stanza.lines):
            insert(stanza, tag, value)
