"""Adding one document, in the request."""

from itertools import islice

from core.access import Account
from core.errors import InputError
from ontology_admin.models import Ontology
from propagation.imports.writer import locked
from propagation.models import Batch, Item
from recommender.documents import Document, Unreadable, read_documents
from recommender.documents.document import one_line
from recommender.library.intake import DocumentWriter, Intake
from recommender.library.topics import topic_key


def add_document(
    ontology: Ontology,
    name: str,
    data: bytes,
    *,
    concept: int | str | None = None,
    user: Account | None = None,
) -> Item:
    """The new item or, for a repeat, the known one as it is. Raises InputError with the cause.

    `concept`, a key or a name, tags a new item and so makes it an example for the classifier.
    """
    return store_document(ontology, only_document(name, data), concept, user)


def only_document(name: str, data: bytes) -> Document:
    found = list(islice(read_documents(one_line(name), data), 2))
    if isinstance(found[0], Unreadable):
        raise InputError(f"{found[0].source}: {found[0].reason}")
    if len(found) > 1:
        raise InputError(f"{one_line(name)} holds several documents. Add one at a time.")
    return found[0]


def store_document(
    ontology: Ontology,
    document: Document,
    concept: int | str | None,
    user: Account | None,
    *fetched_from: str,
) -> Item:
    intake = Intake(ontology, topic_key(ontology, concept))
    placed = intake.place(document, *fetched_from)
    if intake.records:
        with locked(ontology.pk) as state:
            batch = Batch(ontology=ontology, name=document.source, user_id=user.pk if user else None)
            writer = DocumentWriter(batch, intake)
            batch.save()
            writer.write(writer.chunks()[0], state)
            writer.publish(state)
    return Item.objects.get(ontology=ontology, ident=placed.ident)
