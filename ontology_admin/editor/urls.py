from django.urls import path

from ontology_admin.editor import views
from ontology_admin.editor.changes_api import ChangesAPI, RevisionAPI, RevisionsAPI
from ontology_admin.editor.concept_api import ConceptAPI, TreeSearchAPI
from ontology_admin.editor.tree_api import TreeAPI, TreePathAPI

pages = [
    path("editor/", views.editor, name="editor"),
    path("history/", views.history, name="history"),
]
api = [
    path("tree/", TreeAPI.as_view(), name="tree"),
    path("tree/path/", TreePathAPI.as_view(), name="tree_path"),
    path("tree/search/", TreeSearchAPI.as_view(), name="tree_search"),
    path("concept/", ConceptAPI.as_view(), name="concept"),
    path("changes/", ChangesAPI.as_view(), name="changes"),
    path("revisions/", RevisionsAPI.as_view(), name="revisions"),
    path("revisions/<int:number>/", RevisionAPI.as_view(), name="revision"),
]
