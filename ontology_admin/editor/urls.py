from django.urls import URLPattern, path

from ontology_admin.editor.tree_api import TreeAPI, TreePathAPI

pages: list[URLPattern] = []
api = [
    path("tree/", TreeAPI.as_view(), name="tree"),
    path("tree/path/", TreePathAPI.as_view(), name="tree_path"),
]
