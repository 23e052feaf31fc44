from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from core import views
from core.jobs.views import JobAPI, JobsAPI, job_bar, job_list

pages = [
    path("healthz", views.health, name="health"),
    path("sign-in/", LoginView.as_view(), name="login"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("account/password/", views.ChangePassword.as_view(), name="password_change"),
    path("account/tokens/", views.tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke_token"),
    path("jobs/", job_list, name="jobs"),
    path("jobs/<int:job_id>/", job_bar, name="job_bar"),
]
api = [
    path("jobs/", JobsAPI.as_view(), name="jobs"),
    path("jobs/<int:job_id>/", JobAPI.as_view(), name="job"),
]
