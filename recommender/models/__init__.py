from recommender.models.classifying import Classification, Correction, Guess  # noqa: F401
from recommender.models.recommending import Click, DailyRun, Showing, Subscription  # noqa: F401
