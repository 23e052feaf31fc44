from django.urls import path

from recommender.classifying import views
from recommender.classifying.api import (
    ClassifierAPI,
    CorrectionsAPI,
    DecisionAPI,
    ProposalsAPI,
    QueueAPI,
    TrainingAPI,
)

pages = [path("classifier/", views.classifier, name="classifier")]
api = [
    path("classifier/", ClassifierAPI.as_view(), name="classifier"),
    path("classifier/train/", TrainingAPI.as_view(), name="classifier_train"),
    path("classifier/queue/", QueueAPI.as_view(), name="classifier_queue"),
    path("classifier/corrections/", CorrectionsAPI.as_view(), name="classifier_corrections"),
    path("classifier/proposals/", ProposalsAPI.as_view(), name="classifier_proposals"),
    path("classifier/proposals/<int:proposal_id>/", DecisionAPI.as_view(), name="classifier_decision"),
]
