"""The admin's page: find a person, see what is held, download it or erase it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core import limits
from core.access import Ability
from core.errors import InputError
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from propagation.reading.rows import checked_id

from .accounts import loses_account
from .erasing import erase_person
from .holdings import counts_of, require_held
from .subjects import stored_people

ERASURES_SHOWN = 10


@require_safe
@ontology_page(Ability.MANAGE)
def privacy(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    ident = _ident(request.GET.get("person", ""))
    person = stored_people(ontology, [ident]).get(ident)
    shown = {
        "ident": ident,
        "id_length": limits.ID_LENGTH,
        "person": person,
        "held": counts_of(ontology, ident) if ident else [],
        "loses_account": person and loses_account(person, request.user),
        "erasures": ontology.erasures.select_related("job").order_by("-pk")[:ERASURES_SHOWN],
    }
    return render(request, "privacy/privacy.html", shown)


@require_POST
@ontology_page(Ability.MANAGE)
def erase(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    ident = _ident(request.POST.get("person", ""))
    if not ident or _ident(request.POST.get("typed", "")) != ident:
        raise InputError("Nothing was erased. Type the person's id exactly to confirm.")
    require_held(ontology, ident)
    erase_person(ontology, ident, request.user)
    messages.success(request, "The person is erased. The job below clears them from files and results.")
    return redirect("privacy:privacy", ontology.slug)


def _ident(text: str) -> str:
    try:
        return checked_id(text.strip())
    except InputError as error:
        raise InputError(f"That id {error}.") from None
