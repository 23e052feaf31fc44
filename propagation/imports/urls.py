from django.urls import path

from propagation.imports import api as calls
from propagation.imports import views

pages = [
    path("data/", views.data, name="data"),
    path("data/upload/", views.upload, name="upload"),
    path("data/import/", views.confirm, name="confirm"),
    path("data/<int:batch_id>/preview/", views.preview_card, name="preview"),
    path("data/<int:batch_id>/discard/", views.discard_upload, name="discard"),
    path("data/<int:batch_id>/undo/", views.undo, name="undo"),
    path("data/<int:batch_id>/rejected/", views.rejected_rows, name="rejected"),
]

api = [
    path("feedback/", calls.FeedbackAPI.as_view(), name="feedback"),
    path("items/", calls.ItemsAPI.as_view(), name="items"),
    path("imports/", calls.ImportsAPI.as_view(), name="imports"),
    path("imports/preview/", calls.PreviewAPI.as_view(), name="import_preview"),
    path("imports/<int:import_id>/", calls.ImportAPI.as_view(), name="import"),
    path("imports/<int:import_id>/rejected/", calls.RejectedRowsAPI.as_view(), name="import_rejected"),
]
