from django.urls import path

from recommender.recommending.public import jump, unsubscribe

pages: list = []
api: list = []
public = [
    path("go/<str:token>/", jump, name="jump"),
    path("unsubscribe/<str:token>/", unsubscribe, name="unsubscribe"),
]
