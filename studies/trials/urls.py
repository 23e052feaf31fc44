from django.urls import path

from studies.trials import api as calls
from studies.trials import views

pages = [
    path("lab/trials/", views.listing, name="list"),
    path("lab/trials/new/", views.new, name="new"),
    path("lab/trials/<int:pk>/", views.watch, name="trial"),
]
api = [
    path("trials/", calls.TrialsAPI.as_view(), name="trials"),
    path("trials/<int:pk>/", calls.TrialAPI.as_view(), name="trial"),
    path("trials/<int:pk>/end/", calls.EndAPI.as_view(), name="trial_end"),
    path("trials/<int:pk>/figures/", calls.FiguresAPI.as_view(), name="trial_figures"),
    path("trials/<int:pk>/figures.csv", calls.FiguresCSV.as_view(), name="trial_figures_csv"),
    path("trials/<int:pk>/assignments.csv", calls.AssignmentsCSV.as_view(), name="trial_assignments"),
]
