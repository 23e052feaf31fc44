from studies.models.runs import Run

__all__ = ["Run"]
