from django.urls import path

from recommender.library import api as calls
from recommender.library import views

pages = [
    path("library/", views.library, name="library"),
    path("library/items/<int:item_pk>/", views.item, name="item"),
]

api = [
    path("library/search/", calls.SearchAPI.as_view(), name="library_search"),
    path("library/items/<int:item_pk>/", calls.ItemAPI.as_view(), name="library_item"),
    path("library/documents/", calls.DocumentsAPI.as_view(), name="library_documents"),
    path("library/logs/", calls.LogsAPI.as_view(), name="library_logs"),
    path("library/fetch/", calls.FetchAPI.as_view(), name="library_fetch"),
    path("library/hosts/", calls.HostsAPI.as_view(), name="library_hosts"),
]
