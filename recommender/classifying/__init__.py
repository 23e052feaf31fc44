"""The classifier in the site: training jobs, corrections, and the curator's page."""

from recommender.classifying.corrections import correct, own_corrections, propose_correction

__all__ = ["correct", "own_corrections", "propose_correction"]
