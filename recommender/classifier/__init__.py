"""Classifying items' texts into concepts, without Django. Only running `classify` loads scikit-learn."""

from recommender.classifier.classifying import METHODS, Outcome, classify
from recommender.classifier.measures import validation
from recommender.classifier.task import Document, Guesses, Task

__all__ = ["METHODS", "Document", "Guesses", "Outcome", "Task", "classify", "validation"]
