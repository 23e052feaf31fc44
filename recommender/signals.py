"""How trials take part in recommending."""

from django.dispatch import Signal

# Sent with `ontology`, `person`, the `default` treatment, and `looking`, which is true unless the person is
# being served. A receiver returns a Treatment, or None.
choosing_treatment = Signal()

# Sent with `ontology` before the daily run. A receiver returns the named treatments now in use, so that
# each has its similar people found under its own settings.
listing_treatments = Signal()
