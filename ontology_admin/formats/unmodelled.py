"""Says what the sources hold beyond concepts and links, for exports that leave it out."""

from collections import Counter
from collections.abc import Collection, Sequence

from core.tables import Table

from .labels import local_name
from .obo.concepts import SYNONYM_TAGS
from .obo.syntax import OboFile
from .rdf import vocabulary as v
from .rdf.graph import Graph, Term, is_blank
from .tabular.concepts import unused_headers
from .wording import counted, examples

_MODELLED_TAGS = SYNONYM_TAGS | {"name", "def", "alt_id", "is_a", "instance_of", "equivalent_to"}
_MODELLED_TAGS |= {"is_obsolete", "replaced_by", "!"}
_TEXT_PREDICATES = {*v.LABELS, *v.SYNONYMS, *v.DEFINITIONS, *v.FORMER_IDS, v.DEPRECATED}
_LINK_PREDICATES = {v.SUBCLASS_OF, v.TYPE, v.BROADER, v.NARROWER, v.EQUIVALENT, v.SAME_AS, *v.REPLACEMENTS}
_DECLARATIONS = {v.CONCEPT, v.INDIVIDUAL, v.THING, *v.CLASS_TYPES}


def beyond_concepts_in_rdf(graph: Graph, iris: Collection[str], texts: Collection[str]) -> list[str]:
    """`iris` and `texts` are those that the export holds."""

    def is_kept(subject: str, predicate: str, value: Term) -> bool:
        if subject not in iris:
            return False
        if isinstance(value, str):
            return predicate in _LINK_PREDICATES and (value in iris or value in _DECLARATIONS)
        return predicate == v.DEPRECATED or (predicate in _TEXT_PREDICATES and value.text.strip() in texts)

    kinds = Counter(
        "restrictions and other unnamed axioms"
        if is_blank(subject) or is_blank(value)
        else local_name(predicate)
        for subject, predicate, value in graph
        if not is_kept(subject, predicate, value)
    )
    return _listed(kinds, "statement")


def beyond_concepts_in_obo(files: Sequence[OboFile], also_kept: Collection[str] = ()) -> list[str]:
    kinds = Counter("header" for parsed in files for _ in parsed.header)
    for parsed in files:
        for stanza in parsed.stanzas:
            if stanza.kind == "Typedef" and not also_kept:
                kinds["Typedef"] += 1 + len(stanza.lines)
            else:
                kinds.update(
                    tag for tag, _ in stanza.lines if tag not in _MODELLED_TAGS and tag not in also_kept
                )
    scopes = "The scopes of synonyms, and the references and modifiers on OBO lines."
    return _listed(kinds, "line") + [scopes] * bool(files)


def beyond_concepts_in_tables(tables: Sequence[Table]) -> list[str]:
    headers = [*unused_headers(table) for table in tables]
    return [f"The source's other columns: {examples(headers, 8)}."] if headers else []


def _listed(kinds: Counter[str], noun: str) -> list[str]:
    most = [f"{kind} ({number:,})" for kind, number in kinds.most_common()]
    return [f"{counted(kinds.total(), noun)} of the source: {examples(most, 6)}."] if kinds else []
