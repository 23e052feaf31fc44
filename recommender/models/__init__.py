from recommender.models.classifying import Classification, Correction, Guess  # noqa: F401
