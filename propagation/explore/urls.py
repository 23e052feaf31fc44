from django.urls import path

from propagation.explore.api import ExplanationAPI, PictureAPI, ProfileAPI
from propagation.explore.views import explore

pages = [path("explore/", explore, name="explore")]
api = [
    path("profile/", ProfileAPI.as_view(), name="profile"),
    path("explanation/", ExplanationAPI.as_view(), name="explanation"),
    path("explore/", PictureAPI.as_view(), name="explore"),
]
