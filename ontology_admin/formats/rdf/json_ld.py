"""Makes expanded JSON-LD readable, with the source's prefixes as its context."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import orjson

from . import vocabulary as v


def compact(expanded: bytes, prefixes: Mapping[str, str]) -> bytes:
    # Under a prefix such as "urn", the IRI urn:x would be read as an abbreviation.
    schemes = {iri.partition(":")[0] for iri in prefixes.values()}
    context = {
        name: iri
        for name, iri in sorted(prefixes.items())
        if name not in schemes and f'"{name}:'.encode() not in expanded
    }
    longest_first = sorted(context.items(), key=lambda prefix: -len(prefix[1]))

    @cache
    def short(iri: str) -> str:
        for name, start in longest_first:
            if iri.startswith(start) and iri[len(start) : len(start) + 1] not in ("", "/"):
                return f"{name}:{iri[len(start) :]}"
        return iri

    def term(value: dict[str, str]) -> Any:
        if value.keys() == {"@value"}:
            return value["@value"]
        return {key: short(text) if key in ("@id", "@type") else text for key, text in value.items()}

    def node(said: dict[str, Any]) -> dict[str, Any]:
        written: dict[str, Any] = {"@id": short(said.pop("@id"))}
        for predicate, values in said.items():
            if predicate == v.TYPE and all("@id" in value for value in values):
                key, terms = "@type", [short(value["@id"]) for value in values]
            else:
                key, terms = short(predicate), list(map(term, values))
            written[key] = terms[0] if len(terms) == 1 else terms
        return written

    document = {"@context": context, "@graph": list(map(node, orjson.loads(expanded)))}
    return orjson.dumps(document, option=orjson.OPT_INDENT_2)
