"""API calls behind the editor's search and its detail pane."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import validated
from ontology_admin.access import OntologyAPIView
from ontology_admin.api import SearchSerializer
from ontology_admin.curation.reasoning import inferences_are_stale
from ontology_admin.editing.history import changes_in, describe_revision, revisions_of
from ontology_admin.editor.tree import Tree
from ontology_admin.editor.tree_api import ConceptQuerySerializer, LanguageSerializer, answer
from ontology_admin.formats.labels import pick_text
from ontology_admin.formats.records import ConceptRecord
from ontology_admin.models import Concept, Ontology
from ontology_admin.search import fold, search
from ontology_admin.store import load_records, records_of

INSTANCES_SHOWN = 50
REVISIONS_SHOWN = 5


def describe_concept(ontology: Ontology, name: str, language: str = "") -> dict[str, Any]:
    """A concept's record, with all that the detail pane shows around it."""
    tree = Tree(ontology, language)
    snapshot, key = tree.snapshot, tree.find(name)
    [(_, record)] = records_of(Concept.objects.filter(ontology=ontology, key=key))
    paths, complete = tree.all_paths(key)
    children = tree.structure.children(key)
    instances = children[snapshot.is_instance[children]].tolist()
    related = [
        snapshot.index.get(other) for other in (*record.parents, *record.equivalents, record.replaced_by)
    ]
    mentioned = {*related, *instances[:INSTANCES_SHOWN], *(*path for path in paths)}
    return {
        **asdict(record),
        **tree.node(key),
        "revision": snapshot.revision,
        "definition": pick_text(record.definitions, language, ontology.language),
        "paths": [[snapshot.ids[step] for step in path] for path in paths],
        "stale_inferences": "inferred" in record.parents.values() and inferences_are_stale(ontology),
        "all_paths": complete,
        "instances": [snapshot.ids[instance] for instance in instances[:INSTANCES_SHOWN]],
        "instance_count": len(instances),
        "names": {snapshot.ids[other]: tree.label(other) for other in mentioned if other is not None},
        "history": [
            {**describe_revision(revision), "changes": changes_in(ontology, revision, 0, 1, key)}
            for revision in revisions_of(ontology, key)[:REVISIONS_SHOWN]
        ],
    }


class ConceptAPI(OntologyAPIView):
    @extend_schema(
        tags=["editing"],
        parameters=[ConceptQuerySerializer],
        responses=answer("Concept", "paths", "instances", "history", names=serializers.DictField()),
    )
    def get(self, request: Request, slug: str) -> Response:
        """One concept: its texts, links, paths to the top, instances and latest changes.

        `names` has the label of each id in the answer. The id of a merged concept gives the one it went into.
        """
        asked = validated(ConceptQuerySerializer, request.query_params)
        return Response(describe_concept(self.ontology, asked["concept"], asked["language"]))


class TreeSearchSerializer(SearchSerializer, LanguageSerializer):
    pass


class TreeSearchAPI(OntologyAPIView):
    @extend_schema(
        tags=["editing"], parameters=[TreeSearchSerializer], responses=answer("TreeFinds", "concepts")
    )
    def get(self, request: Request, slug: str) -> Response:
        """Search with labels in a chosen language. `matched` is the synonym or id found, if not the label."""
        asked = validated(TreeSearchSerializer, request.query_params)
        tree = Tree(self.ontology, asked["language"])
        structure, texts = tree.structure, tree.snapshot.search_texts
        live = ~(structure.removed | structure.deprecated)
        keys = search(texts, asked["q"], live, asked["limit"])
        if asked["deprecated"] and len(keys) < asked["limit"] and structure.deprecated.any():
            keys += search(texts, asked["q"], ~live & ~structure.removed, asked["limit"] - len(keys))
        records = load_records(self.ontology.pk, keys)
        found = [
            {
                **tree.node(key),
                "parent": next(map(tree.label, structure.parents(key).tolist()), ""),
                "matched": _matched(records[key], tree.label(key), asked["q"]),
            }
            for key in keys
            if key in records
        ]
        return Response({"revision": tree.snapshot.revision, "concepts": found})


def _matched(record: ConceptRecord, label: str, query: str) -> str:
    synonyms = [*texts for texts in record.synonyms.values()]
    words = fold(query).split()
    names = [label, *record.labels.values(), *synonyms, record.id, *record.alt_ids]
    name = next((name for name in names if all(word in fold(name) for word in words)), label)
    return "" if name == label else name
