"""The preview's controls, and the corrections that they send."""

from typing import Any

from django.http import QueryDict

from core.errors import InputError
from propagation.engine import DEFAULT_WEIGHTS
from propagation.reading import FIELDS, Interpretation
from propagation.reading.guessing import NUMBER_FIELDS

FIELD_TITLES = {
    "id": "Event id",
    "low": "Scale from",
    "high": "Scale to",
    "clock": "Time of day",
    "url": "URL",
}


def controls(preview: dict[str, Any]) -> dict[str, Any]:
    """What the preview's template needs beyond the preview itself."""
    interpretation = preview["interpretation"]
    used = {field: header for field, header in interpretation["columns"].items() if header}
    field_of = {header: field for field, header in used.items()}
    return {
        "columns": [{"header": header, "field": field_of.get(header, "")} for header in preview["header"]],
        "fields": {
            field: FIELD_TITLES.get(field, field.title()) for field in FIELDS.get(interpretation["kind"], ())
        },
        "kinds": list(FIELDS),
        "has_numbers": not used.keys().isdisjoint(NUMBER_FIELDS),
        "asked": [question["about"] for question in preview["questions"]],
        "known_actions": sorted(DEFAULT_WEIGHTS),
    }


def corrected(before: Interpretation, form: QueryDict) -> Interpretation:
    kind = form.get("kind", "")
    if kind != form.get("shown_kind", ""):
        return Interpretation.from_json({"kind": kind})
    choices: dict[str, Any] = {
        name: str(form.get(f"answer_{name}") or form.get(name, "")).strip()
        for name in ("date_order", "time_format", "zone", "decimal")
    }
    renamed = dict(zip(form.getlist("action"), form.getlist("stored_as"), strict=False))
    choices["actions"] = {old: new for old, new in (before.actions | renamed).items() if new and new != old}
    return Interpretation.from_json(
        choices | {"kind": kind, "columns": _columns(form), "scale": _scale(form)}
    )


def _columns(form: QueryDict) -> dict[str, str]:
    """A field goes to the column that has just claimed it."""
    columns = dict.fromkeys(FIELDS.get(str(form.get("kind")), ()), "")
    claims = zip(form.getlist("header"), form.getlist("field"), form.getlist("shown_field"), strict=False)
    for header, field, _ in sorted(claims, key=lambda claim: claim[1] != claim[2]):
        if field:
            columns[field] = header
    return columns


def _scale(form: QueryDict) -> list[float]:
    """An end that is left empty stays as shown."""
    if not (form.get("low") or form.get("high")):
        return []
    try:
        return [float(str(form.get(end) or form.get(f"shown_{end}"))) for end in ("low", "high")]
    except ValueError:
        raise InputError("Give both ends of the rating scale.") from None
