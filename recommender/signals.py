"""How trials take part in recommending."""

from django.dispatch import Signal

# Sent with `ontology`, `person` and the `default` treatment. A receiver returns a Treatment, or None.
choosing_treatment = Signal()

# Sent with `ontology` before the daily run. A receiver returns the named treatments now in use, so that
# each has its similar people found under its own settings.
listing_treatments = Signal()
