from django.urls import path

from obum_site.privacy import api as calls
from obum_site.privacy import own, views
from studies.questionnaires.public import unlisted

pages = [
    path("privacy/", views.privacy, name="privacy"),
    path("privacy/erase/", views.erase, name="erase"),
]
api = [
    path("privacy/held/", calls.HeldAPI.as_view(), name="personal_data_held"),
    path("privacy/download/", calls.DownloadAPI.as_view(), name="personal_data"),
    path("privacy/erasures/", calls.ErasuresAPI.as_view(), name="erasures"),
]
public = [
    path("my/<int:me>/download/", own.own_data, name="own_data"),
    path("my/<int:me>/erase/", own.own_erasure, name="own_erasure"),
    path("q/<str:token>/download/", unlisted(own.RespondentsData.as_view())),
]
