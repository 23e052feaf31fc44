from propagation.models.calibration import Calibration
from propagation.models.contexts import Context, Population
from propagation.models.erasures import Erasure
from propagation.models.imports import Batch, Description, Event, FeedbackState, Item, Person, Tag
from propagation.models.people import Cohort, Declaration

__all__ = [
    "Batch",
    "Calibration",
    "Cohort",
    "Context",
    "Declaration",
    "Description",
    "Erasure",
    "Event",
    "FeedbackState",
    "Item",
    "Person",
    "Population",
    "Tag",
]
