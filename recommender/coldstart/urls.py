from django.urls import path

from recommender.coldstart import api as calls
from recommender.coldstart import views

pages = [
    path("coldstart/", views.person, name="coldstart"),
    path("coldstart/everyone/", views.everyone, name="everyone"),
    path("coldstart/sources/", views.sources, name="sources"),
    path("coldstart/experiment/", views.experiment, name="experiment"),
]
api = [
    path("coldstart/sources/", calls.SourcesAPI.as_view(), name="coldstart_sources"),
    path("coldstart/sources/<int:source_id>/", calls.SourceAPI.as_view(), name="coldstart_source"),
    path("coldstart/people/", calls.KnownPeopleAPI.as_view(), name="coldstart_people"),
    path("coldstart/community/", calls.CommunityAPI.as_view(), name="coldstart_community"),
    path("coldstart/profile/", calls.InitialProfileAPI.as_view(), name="coldstart_profile"),
    path("coldstart/bootstrap/", calls.BootstrapAPI.as_view(), name="coldstart_bootstrap"),
    path("coldstart/experiments/", calls.ExperimentsAPI.as_view(), name="coldstart_experiments"),
    path("coldstart/experiments/<int:job_id>/", calls.ExperimentAPI.as_view(), name="coldstart_experiment"),
    path("coldstart/rdf/", calls.PersonRdfAPI.as_view(), name="coldstart_rdf"),
]
