from recommender.models.classifying import Classification, Correction, Guess  # noqa: F401
from recommender.models.coldstart import Bootstrap, KnowledgeSource  # noqa: F401
from recommender.models.library import FetchPolicy, Mark  # noqa: F401
from recommender.models.participants import Invitation, RemovedBar  # noqa: F401
from recommender.models.recommending import Click, DailyRun, Showing, Subscription  # noqa: F401
