from django.urls import path

from propagation.people import views
from propagation.people.api import CohortsAPI, PeopleAPI
from propagation.people.figures_api import DistancesAPI, HeatmapAPI
from propagation.people.person_api import PersonEventsAPI, PersonInterestsAPI, PersonTimelineAPI

pages = [
    path("people/", views.heatmap, name="people"),
    path("people/list/", views.directory, name="directory"),
    path("people/cohorts/", views.cohorts, name="cohorts"),
    path("person/", views.person, name="person"),
    path("distances/", views.distances, name="distances"),
]
api = [
    path("people/", PeopleAPI.as_view(), name="people"),
    path("cohorts/", CohortsAPI.as_view(), name="cohorts"),
    path("heatmap/", HeatmapAPI.as_view(), name="heatmap"),
    path("person/events/", PersonEventsAPI.as_view(), name="person_events"),
    path("person/interests/", PersonInterestsAPI.as_view(), name="person_interests"),
    path("person/timeline/", PersonTimelineAPI.as_view(), name="person_timeline"),
    path("distances/", DistancesAPI.as_view(), name="branch_distances"),
]
