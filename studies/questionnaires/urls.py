from django.urls import path

from studies.questionnaires import api as calls
from studies.questionnaires import views
from studies.questionnaires.public import Step, page, unlisted

pages = [
    path("lab/questionnaires/", views.listing, name="list"),
    path("lab/questionnaires/new/", views.edit, name="new"),
    path("lab/questionnaires/<int:pk>/", views.watch, name="results"),
    path("lab/questionnaires/<int:pk>/edit/", views.edit, name="edit"),
    path("lab/questionnaires/<int:pk>/copy/", views.edit, {"copy": True}, name="copy"),
    *[
        path(f"lab/questionnaires/<int:pk>/{action}/", views.act, {"action": action}, name=action)
        for action in ("close", "reopen", "evaluate", "erase", "delete")
    ],
]
api = [
    path("questionnaires/", calls.QuestionnairesAPI.as_view(), name="questionnaires"),
    path("questionnaires/below/", calls.BelowAPI.as_view(), name="questionnaire_concepts"),
    path("questionnaires/<int:pk>/", calls.QuestionnaireAPI.as_view(), name="questionnaire"),
    path("questionnaires/<int:pk>/results/", calls.ResultsAPI.as_view(), name="questionnaire_results"),
    path("questionnaires/<int:pk>/answers/", calls.AnswersAPI.as_view(), name="questionnaire_answers"),
    path("questionnaires/<int:pk>/respondents/", calls.RespondentsAPI.as_view(), name="respondents"),
    path(
        "questionnaires/<int:pk>/respondents/<str:person>/", calls.RespondentAPI.as_view(), name="respondent"
    ),
    path("questionnaires/<int:pk>/evaluate/", calls.EvaluateAPI.as_view(), name="questionnaire_evaluate"),
]
public = [
    path("q/<str:token>/", unlisted(page), name="questionnaire"),
    *[
        path(f"q/<str:token>/{step}/", unlisted(Step.as_view()), {"step": step})
        for step in ("state", "consent", "answer", "withdraw")
    ],
]
