"""The vocabulary in which a graph says things, so that new statements match the old."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from . import vocabulary as v
from .graph import Graph


@dataclass(frozen=True, slots=True)
class Style:
    concept_type: str = v.CLASS
    label: str = v.LABEL
    synonym: str = v.ALT_LABEL
    definition: str = v.DEFINITION
    replacement: str = v.TERM_REPLACED_BY
    broader: bool = True
    narrower: bool = False
    scheme: str = ""  # the scheme that new SKOS concepts join
    same: str = v.EQUIVALENT


def style_of(graph: Graph, concepts: Collection[str]) -> Style:
    """The most used way to say each thing about these concepts."""
    said = [graph.about[iri] for iri in concepts if iri in graph.about]
    used = Counter(*statements for statements in said)
    used.update(str(kind) for statements in said for kind in statements.get(v.TYPE, ()))
    schemes = Counter(str(scheme) for statements in said for scheme in statements.get(v.IN_SCHEME, ()))

    def usual(choices: Sequence[str]) -> str:
        return max(choices, key=used.__getitem__)

    concept_type = usual([v.CLASS, v.CONCEPT, v.RDFS + "Class"])
    is_skos = concept_type == v.CONCEPT
    return Style(
        concept_type=concept_type,
        label=usual(v.LABELS if is_skos else (v.LABEL, v.PREF_LABEL)),
        synonym=usual(v.SYNONYMS),
        definition=usual(v.DEFINITIONS),
        replacement=usual(v.REPLACEMENTS[::-1] if is_skos else v.REPLACEMENTS),
        broader=bool(used[v.BROADER]) or not used[v.NARROWER],
        narrower=bool(used[v.NARROWER]),
        scheme=max(schemes, key=schemes.__getitem__, default=""),
    )
