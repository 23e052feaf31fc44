from django.urls import URLPattern, path

from propagation.people.api import CohortsAPI, PeopleAPI

pages: list[URLPattern] = []
api = [
    path("people/", PeopleAPI.as_view(), name="people"),
    path("cohorts/", CohortsAPI.as_view(), name="cohorts"),
]
