from django.urls import path

from studies.lab import api as calls
from studies.lab import views
from studies.models import Run

pages = [
    path("lab/", views.lab, name="lab"),
    path("lab/tune/", views.lab, {"kind": Run.Kind.SWEEP}, name="tune"),
    path("lab/fields/", views.form_fields, name="fields"),
    path("lab/compare/", views.compare, name="compare"),
    path("lab/runs/<int:run_id>/", views.run_page, name="run"),
    *[
        path(f"lab/runs/<int:run_id>/{action}/", views.act, {"action": action}, name=action)
        for action in ("repeat", "adopt", "delete")
    ],
]
api = [
    path("accuracy/", calls.AccuracyAPI.as_view(), name="accuracy"),
    path("protocols/", calls.ProtocolsAPI.as_view(), name="protocols"),
    path("runs/", calls.RunsAPI.as_view(), name="runs"),
    path("runs/compare/", calls.CompareAPI.as_view(), name="runs_compared"),
    path("runs/<int:run_id>/", calls.RunAPI.as_view(), name="run"),
    path("runs/<int:run_id>/repeat/", calls.RepeatAPI.as_view(), name="run_repeat"),
    path("runs/<int:run_id>/adopt/", calls.AdoptAPI.as_view(), name="run_adopt"),
    path("runs/<int:run_id>/people/", calls.PeopleAPI.as_view(), name="run_people"),
    path("runs/<int:run_id>/report/", calls.ReportAPI.as_view(), name="run_report"),
]
