from django.urls import path

from obum_site.exports import api as calls
from obum_site.exports import views

pages = [
    path("exports/", views.exports, name="exports"),
    path("exports/list/", views.export_list, name="list"),
]
api = [
    path("exports/", calls.ExportsAPI.as_view(), name="exports"),
    path("exports/<int:export_id>/", calls.ExportAPI.as_view(), name="stored_export"),
    path("exports/<int:export_id>/file/", calls.ExportFileAPI.as_view(), name="export_file"),
    path("exports/<int:export_id>/about/", calls.ExportAboutAPI.as_view(), name="export_about"),
]
