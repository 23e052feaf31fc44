from django.urls import path

from obum_site.auditing import views

pages = [path("audit/", views.log, name="log")]
api = [path("audit/", views.AuditAPI.as_view(), name="audit")]
