"""Recommendations from stored data: choosing them, logging them, and mailing them."""

from recommender.recommending.choosing import Recommendation, recommend, rerank, similar_people, top_topics
from recommender.recommending.subscriptions import address_of, mail_is_configured, set_subscription
from recommender.recommending.tracking import click_path, jump_path, log_click, log_showing
from recommender.recommending.treatments import Treatment, default_treatment, treatment_of

__all__ = [
    "Recommendation",
    "Treatment",
    "address_of",
    "click_path",
    "default_treatment",
    "jump_path",
    "log_click",
    "log_showing",
    "mail_is_configured",
    "recommend",
    "rerank",
    "set_subscription",
    "similar_people",
    "top_topics",
    "treatment_of",
]
