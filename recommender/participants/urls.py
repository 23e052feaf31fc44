from django.urls import include, path

from recommender.participants import calls, views
from recommender.participants.api import InvitationsAPI

_own = [
    path("", views.own_page, {"name": "suggestions"}, name="suggestions"),
    *[
        path(f"{name}/", views.own_page, {"name": name}, name=name)
        for name in ("search", "interests", "add", "settings")
    ],
    path("data/suggestions/", calls.Suggestions.as_view()),
    path("data/results/", calls.Results.as_view()),
    path("data/topics/", calls.Topics.as_view()),
    path("data/items/<int:item_id>/", calls.Opinion.as_view()),
    path("data/graph/", calls.Graph.as_view()),
    path("data/bars/", calls.Bars.as_view()),
    path("data/bars/<int:bar>/", calls.OneBar.as_view()),
    path("data/papers/", calls.Papers.as_view()),
    path("data/papers/<int:job>/", calls.Fetching.as_view()),
    path("data/mail/", calls.Mail.as_view()),
]

pages = [path("participants/", views.invitations, name="invitations")]
api = [path("invitations/", InvitationsAPI.as_view(), name="invitations")]
public = [
    path("join/<str:token>/", views.join, name="join"),
    path("my/leave/", views.leave, name="leave"),
    path("my/<int:me>/", include((_own, "my"))),
]
