from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from core import views
from core.health.views import health, status
from core.jobs.views import JobAPI, JobsAPI, job_bar, job_list

_sign_in = LoginView.as_view(form_class=views.SignInForm)

pages = [
    path("healthz", health, name="health"),
    path("status/", status, name="status"),
    path("sign-in/", _sign_in, name="login"),
    path("admin/login/", _sign_in),  # ahead of the admin's own, which is not throttled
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
