from django.urls import path

from propagation.impact import views
from propagation.impact.api import ImpactAPI, QualityAPI, UsageAPI

pages = [
    path("quality/", views.quality, name="quality"),
    path("usage/", views.usage, name="usage"),
]
api = [
    path("impact/", ImpactAPI.as_view(), name="impact"),
    path("quality/", QualityAPI.as_view(), name="quality"),
    path("usage/", UsageAPI.as_view(), name="usage"),
]
