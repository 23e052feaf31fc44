"""Turns ids into IRIs and back, for formats that need the one or the other."""

import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

from core import limits

OBO = "http://purl.obolibrary.org/obo/"
# Ids that are no IRIs are written under this reserved host, and read back as they were.
PLAIN_IDS = "https://obum.invalid/id/"
OWN_ONTOLOGY = "https://obum.invalid/ontology"  # names an export whose source has no IRI

_IRI = re.compile(r"(?:[a-z][a-z0-9+.-]*://|urn:|tag:|mailto:)[^\s<>\"{}|\\^`]+", re.IGNORECASE)
_OBO_ID = re.compile(r"([A-Za-z][\w.-]*):([\w.-]+)")
_OBO_IRI = re.compile(re.escape(OBO) + r"([A-Za-z]\w*)_(\d+)|" + re.escape(OBO) + r"([A-Za-z]\w*?)_([\w.-]+)")


def is_iri(text: str) -> bool:
    return _IRI.fullmatch(text) is not None


def plain_iri(concept_id: str) -> str:
    """The id itself if it is an IRI, and otherwise an IRI that `plain_id` turns back into it."""
    if is_iri(concept_id):
        return concept_id
    only_dots = not concept_id.strip(".")  # a path segment of dots would be resolved away
    return PLAIN_IDS + ("%2E" * len(concept_id) if only_dots else quote(concept_id, safe=""))


def plain_id(iri: str) -> str:
    if not iri.startswith(PLAIN_IDS):
        return iri
    return unquote(iri[len(PLAIN_IDS) :].removeprefix("#")).replace("\0", "") or iri


def obo_iri(concept_id: str, idspaces: Mapping[str, str]) -> str:
    """The IRI of a prefixed OBO id such as HP:0000118, and "" for any other id."""
    match = _OBO_ID.fullmatch(concept_id)
    if match is None or match[1] == "urn":
        return ""
    return (idspaces.get(match[1]) or f"{OBO}{match[1]}_") + match[2]


def obo_id(iri: str) -> str:
    """The short form of an OBO Foundry IRI. Any other IRI stays as it is."""
    match = _OBO_IRI.fullmatch(iri) if len(iri) <= limits.ID_LENGTH else None
    return ":".join(filter(None, match.groups())) if match else iri


def is_part_of(relation: str) -> bool:
    """Whether a relation's id or IRI is one of the usual names for part-of."""
    name = re.sub(r"[^a-z0-9]", "", re.split(r"[#/]", relation)[-1].lower())
    return name in {"partof", "ispartof", "bfo0000050", "oborelpartof"}
