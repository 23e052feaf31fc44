"""The operations that an edit is made of: their names, their arguments, and who carries them out."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rest_framework import serializers

from core import limits
from core.errors import InputError
from ontology_admin.editing import links, retiring, reverting, texts
from ontology_admin.editing.workspace import Workspace

DEFINITION_LENGTH = 20_000
SYNONYMS = 1000
_OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True, "allow_blank": True}


class Operation(NamedTuple):
    apply: Callable[..., str]
    description: str
    arguments: dict[str, serializers.Field[Any, Any, Any, Any]]


def _name(help_text: str = "An id, IRI, local name or label.", **options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=texts.LABEL_LENGTH, help_text=help_text, **options)


def _label(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=texts.LABEL_LENGTH, **options)


def _language() -> serializers.RegexField:
    return serializers.RegexField(
        r"^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*\Z",
        max_length=35,
        error_messages={"invalid": "A language is a tag such as en or pt-BR."},
        help_text="A tag such as `en`, or blank for untagged. By default that of the label shown.",
        **_OPTIONAL,
    )


def _new_concepts() -> dict[str, Any]:
    kind = serializers.RegexField(
        r"^(class|instance)$", required=False, error_messages={"invalid": "It is either class or instance."}
    )
    return {"parent": _name("Leave it out for the top.", **_OPTIONAL), "language": _language(), "kind": kind}


OPERATIONS = {
    "add": Operation(
        texts.add,
        "Add a concept. Without `concept`, an id is minted.",
        {
            "concept": serializers.CharField(max_length=limits.ID_LENGTH, **_OPTIONAL),
            "label": _label(required=False, allow_blank=True),
            **_new_concepts(),
        },
    ),
    "add_list": Operation(
        texts.add_list,
        "Add a concept for each line. A line goes under the last one that is indented less.",
        {"text": serializers.CharField(trim_whitespace=False), **_new_concepts()},
    ),
    "rename": Operation(
        texts.rename, "Set a label.", {"concept": _name(), "label": _label(), "language": _language()}
    ),
    "annotate": Operation(
        texts.annotate,
        "Set texts in one language. What is left out stays, and what is empty is deleted.",
        {
            "concept": _name(),
            "language": _language(),
            "label": _label(**_OPTIONAL),
            "synonyms": serializers.ListField(
                child=_label(allow_blank=True), max_length=SYNONYMS, required=False
            ),
            "definition": serializers.CharField(max_length=DEFINITION_LENGTH, **_OPTIONAL),
        },
    ),
    "move": Operation(
        links.move,
        "Exchange one parent for another.",
        {
            "concept": _name(),
            "from": _name("Needed if it has several parents.", source="source", **_OPTIONAL),
            "to": _name("Null is the top.", allow_null=True, allow_blank=True),
        },
    ),
    "link": Operation(links.link, "Add a parent.", {"concept": _name(), "parent": _name()}),
    "unlink": Operation(links.unlink, "Take a parent away.", {"concept": _name(), "parent": _name()}),
    "merge": Operation(
        retiring.merge,
        "Give `into` the concept's parents, children, names and feedback. The old id then stands for `into`.",
        {"concept": _name(), "into": _name()},
    ),
    "remove": Operation(
        retiring.remove,
        "Remove a concept. Its children go to its parents or, with `branch`, are removed too.",
        {"concept": _name(), "branch": serializers.BooleanField(required=False)},
    ),
    "deprecate": Operation(
        retiring.deprecate,
        "Take a concept out of use. Its feedback goes to its replacement, if it has one.",
        {"concept": _name(), "replaced_by": _name(**_OPTIONAL)},
    ),
    "undeprecate": Operation(retiring.undeprecate, "Bring a concept back into use.", {"concept": _name()}),
    "revert": Operation(
        reverting.revert, "Undo one revision and keep later ones.", {"revision": serializers.IntegerField()}
    ),
    "restore": Operation(
        reverting.restore, "Return to the state at a revision.", {"revision": serializers.IntegerField()}
    ),
}

SERIALIZERS: dict[str, type[serializers.Serializer[None]]] = {
    name: type(
        f"{name.title().replace('_', '')}OperationSerializer",
        (serializers.Serializer,),
        {"__doc__": operation.description, "op": serializers.CharField(), **operation.arguments},
    )
    for name, operation in OPERATIONS.items()
}


def apply_operation(work: Workspace, given: Any) -> str:
    """Checks one operation as the API takes it, carries it out, and says what it did."""
    name = given.get("op") if isinstance(given, Mapping) else None
    if not isinstance(name, str) or name not in OPERATIONS:
        raise InputError(f"An operation is an object whose “op” is one of: {', '.join(OPERATIONS)}.")
    operation = OPERATIONS[name]
    if unknown := given.keys() - operation.arguments.keys() - {"op"}:
        raise InputError(f"“{name}” takes {', '.join(operation.arguments)}, but not “{min(unknown)}”.")
    checked = SERIALIZERS[name](data=given)
    if not checked.is_valid():
        field, problems = next(iter(checked.errors.items()))
        problem = next(iter(problems.values())) if isinstance(problems, Mapping) else problems
        raise InputError(f"“{field}” of “{name}”: {problem[0]}")
    return operation.apply(
        work, **{key: value for key, value in checked.validated_data.items() if key != "op"}
    )
