"""Correcting an item's concept. A curator's word counts at once, and a participant's once it is accepted."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils import timezone

from core.access import Account
from core.errors import ConflictError, InputError
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.imports.sql import among
from propagation.imports.tagging import override_tags, restore_tags
from propagation.imports.writer import locked
from propagation.models import FeedbackState, Item, Person, Tag
from propagation.profiles.setup import hierarchy_of
from recommender.models.classifying import Correction

State = Correction.State
PRIVATE = (State.PROPOSED, State.REFUSED)


def propose_correction(ontology: Ontology, item: Item, concept_key: int, person: Person) -> Correction | None:
    """Record that this person takes the item to be about this concept, in place of their earlier word.

    Returns None if the item already has the concept, which leaves nothing to propose.
    """
    concept = _live(ontology, concept_key)
    if person.ontology_id != ontology.pk:
        raise InputError("That person is not in this ontology.")
    with locked(ontology.pk):
        current = _concepts(ontology, item)
        earlier = item.corrections.filter(person=person, state__in=PRIVATE)
        if concept not in current and (same := earlier.filter(concept=concept).first()):
            return same
        earlier.delete()
        if concept in current:
            return None
        return item.corrections.create(
            ontology=ontology,
            concept=concept,
            previous=next(iter(current), None),
            state=State.PROPOSED,
            by_participant=True,
            person=person,
        )


def own_corrections(ontology: Ontology, person: Person, item_pks: Collection[int]) -> dict[int, int]:
    """The concept that this person gave each of these items, for them alone to see in place of its tags."""
    target = hierarchy_of(snapshot_of(ontology)).target
    own = Correction.objects.filter(person=person, item__in=among(item_pks), state__in=PRIVATE)
    return {item: int(target[key]) for item, key in own.values_list("item", "concept") if target[key] >= 0}


def correct(ontology: Ontology, item: Item, concept_key: int, user: Account | None = None) -> None:
    """Make the item an example of this concept alone. Proposals that say the same are thereby accepted."""
    concept = _live(ontology, concept_key)
    with locked(ontology.pk) as state:
        _put_in_force(ontology, state, item, concept, user)


def decide(ontology: Ontology, proposal_id: int, *, accept: bool, user: Account | None = None) -> None:
    """Accept or refuse a proposal, together with everyone else's that says the same."""
    with locked(ontology.pk) as state:
        proposal = Correction.objects.filter(ontology=ontology, pk=proposal_id, state=State.PROPOSED).first()
        if proposal is None:
            raise ConflictError("That proposal is no longer waiting. Reload the page to see those that are.")
        if accept:
            _put_in_force(ontology, state, proposal.item, _live(ontology, proposal.concept), user)
        alike = proposal.item.corrections.filter(state=State.PROPOSED, concept=proposal.concept)
        _mark(alike, State.ACCEPTED if accept else State.REFUSED, user)


def take_back(ontology: Ontology, item: Item) -> None:
    """Undo the item's correction. The proposals that it came from wait for a decision again."""
    with locked(ontology.pk) as state:
        in_force = item.corrections.filter(state=State.ACCEPTED)
        if not in_force.exists():
            raise ConflictError(f"“{item}” has no correction to take back.")
        in_force.filter(by_participant=True).update(state=State.PROPOSED, curator=None)
        in_force.delete()
        restore_tags(state, item.pk)


def _put_in_force(
    ontology: Ontology, state: FeedbackState, item: Item, concept: int, user: Account | None
) -> None:
    current = _concepts(ontology, item)
    said = item.corrections.all()
    _mark(said.filter(state=State.ACCEPTED).exclude(concept=concept), State.REPLACED, user)
    if not _mark(said.filter(concept=concept).exclude(state=State.REPLACED), State.ACCEPTED, user):
        item.corrections.create(
            ontology=ontology,
            concept=concept,
            previous=concept if concept in current else next(iter(current), None),
            state=State.ACCEPTED,
            curator_id=user.pk if user else None,
        )
    override_tags(state, item.pk, concept)


def _mark(corrections: QuerySet[Correction], state: str, user: Account | None) -> int:
    return corrections.update(state=state, curator=user.pk if user else None, changed=timezone.now())


def _concepts(ontology: Ontology, item: Item) -> list[int]:
    """The item's live concepts, most confident first."""
    if not Item.objects.published(ontology.pk).filter(pk=item.pk).exists():
        raise InputError(f"“{item}” is not in this ontology's library.")
    target = hierarchy_of(snapshot_of(ontology)).target
    tags = Tag.objects.published(ontology.pk).filter(item=item).order_by("-confidence", "pk")
    keys = [key for key in tags.values_list("concept", flat=True) if key < len(target)]
    return [int(target[key]) for key in keys if target[key] >= 0]


def _live(ontology: Ontology, key: int) -> int:
    """The concept, or the one that took its place."""
    target = hierarchy_of(snapshot_of(ontology)).target
    if not 0 <= key < len(target) or target[key] < 0:
        raise InputError("That concept has been removed or deprecated. Choose another.")
    return int(target[key])
