"""How the apps above hear of ontologies."""

from django.dispatch import Signal

# Sent with `ontology`, inside the transaction that publishes its first revision.
ontology_created = Signal()
