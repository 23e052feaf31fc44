from django.urls import path

from recommender.recommending import api as calls
from recommender.recommending import views
from recommender.recommending.public import confirm_mail, jump, unsubscribe

pages = [
    path("recommendations/", views.recommendations, name="recommendations"),
    path("recommendations/run/", views.run_now, name="run_now"),
]
api = [
    path("recommendations/", calls.RecommendationsAPI.as_view(), name="recommendations"),
    path("recommendations/run/", calls.DailyRunAPI.as_view(), name="recommendations_run"),
    path("recommendations/everyone/", calls.EveryonesListsAPI.as_view(), name="recommendations_everyone"),
    path("rerank/", calls.RerankAPI.as_view(), name="rerank"),
    path("clicks/", calls.ClicksAPI.as_view(), name="clicks"),
    path("similar-people/", calls.SimilarPeopleAPI.as_view(), name="similar_people"),
]
public = [
    path("go/<str:token>/", jump, name="jump"),
    path("my/mail/<str:token>/", confirm_mail, name="confirm_mail"),
    path("unsubscribe/<str:token>/", unsubscribe, name="unsubscribe"),
]
