"""How the site hears of studies."""

from django.dispatch import Signal

# Sent with `ontology`, `pseudonyms`, `user` and `by_themselves`, in the transaction that deletes respondents
# and before it does so. Their answers may also lie in exports and results, which this app does not know.
erasing_respondents = Signal()
