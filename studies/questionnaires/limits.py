"""The rates past which a questionnaire refuses."""

from core.throttle import Throttle

# Per address. A lecture hall shares one: 200 people who each answer once a second stay within these.
REQUESTS = Throttle("questionnaire requests", 15_000, 60)
CONSENTS = Throttle("questionnaire consents", 2_000, 3600)
# Per respondent who has finished, as each change is then an import.
CORRECTIONS = Throttle("questionnaire corrections", 200, 3600)
