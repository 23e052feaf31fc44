from django.urls import path

from ontology_admin.curation import views
from ontology_admin.curation.api import ExportAPI, ExportReportAPI, ReasonerAPI
from ontology_admin.curation.releases.api import ReleaseAPI, ReleasesAPI

pages = [
    path("export/", views.export, name="export"),
    path("reasoner/", views.reasoner, name="reasoner"),
    path("releases/", views.release, name="release"),
    path("releases/<int:release>/", views.review, name="review"),
]
api = [
    path("export/", ExportAPI.as_view(), name="export"),
    path("export/report/", ExportReportAPI.as_view(), name="export_report"),
    path("reasoner/", ReasonerAPI.as_view(), name="reasoner"),
    path("releases/", ReleasesAPI.as_view(), name="releases"),
    path("releases/<int:release>/", ReleaseAPI.as_view(), name="release"),
]
