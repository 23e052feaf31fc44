from propagation.models.contexts import Context, Population
from propagation.models.imports import Batch, Description, Event, FeedbackState, Item, Person, Tag
from propagation.models.people import Cohort, Declaration

__all__ = [
    "Batch",
    "Cohort",
    "Context",
    "Declaration",
    "Description",
    "Event",
    "FeedbackState",
    "Item",
    "Person",
    "Population",
    "Tag",
]
