"""Loading into memory what the first requests would otherwise wait for."""

from django.db import connection

from ontology_admin.models import Ontology

WARMED_ONTOLOGIES = 3


def warm_up() -> None:
    """The engine, then the ontologies whose data changed last. What all pages need comes first."""
    from propagation import engine
    from propagation.profiles.ledger import ledger_of
    from propagation.profiles.roster import roster_of
    from propagation.profiles.setup import Setup, context_named
    from propagation.profiles.stored import tags_of

    engine.warm_up()
    ready = Ontology.objects.filter(revision__gt=0).select_related("feedback")
    for ontology in ready.order_by("-feedback__changed")[:WARMED_ONTOLOGIES]:
        Setup.saved(ontology, context_named(ontology)).scope
        roster_of(ontology)
        tags_of(ontology)
        ledger_of(ontology)
    connection.close()
