"""What asks for an export, by API or command, and what is said of one."""

from typing import Any

from rest_framework import serializers as s

from core.api import validated
from obum_site.exports.describing import file_name
from obum_site.exports.formats import FORMATS
from obum_site.exports.tables import KINDS
from obum_site.models import Export

LARGEST = 2**31 - 1


def _number(least: int, help_text: str) -> s.IntegerField:
    return s.IntegerField(required=False, min_value=least, max_value=LARGEST, help_text=help_text)


def _text(help_text: str) -> s.CharField:
    return s.CharField(required=False, max_length=1000, help_text=help_text)


class ExportRequestSerializer(s.Serializer[None]):
    kind = s.ChoiceField(list(KINDS))
    format = s.ChoiceField(list(FORMATS), default="csv", help_text="The last four are RDF, for profiles.")
    cohort = _text("A saved selection or ATTRIBUTE=VALUE. The default is everyone.")
    context = _text("A context's name. The default is `default`.")  # type: ignore[assignment]
    at = _text("Leave out later events. The default is the newest event's time.")
    top = _number(0, "Concepts for each profile. The default is 10, and 0 gives all.")
    branch = _text("The concept at the top of a distance matrix. The default is the whole context.")
    questionnaire = _number(1, "A questionnaire's number.")
    run = _number(1, "The number of a run in the Lab.")
    trial = _number(1, "A trial's number.")
    guesses = s.BooleanField(required=False, help_text="Add the events that a cold start estimated.")
    attributes = s.BooleanField(required=False, help_text="Add the person's attributes to each row.")
    pseudonyms = s.BooleanField(required=False, help_text="Replace people's ids, anew for this export.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        """A misspelt `pseudonyms` must not give a file with people's ids."""
        if unknown := [name for name in self.initial_data if name not in self.fields]:
            raise s.ValidationError(
                f"There is no option “{unknown[0]}”. There are: {', '.join(self.fields)}."
            )
        return given


def read_request(given: Any) -> tuple[str, str, dict[str, Any]]:
    """The kind, the format and the options."""
    options = {
        name: value for name, value in validated(ExportRequestSerializer, given).items() if value is not False
    }
    return options.pop("kind"), options.pop("format"), options


class ExportSerializer(s.ModelSerializer[Export]):
    state = s.CharField(help_text="As for a job.")
    error = s.CharField()
    name = s.SerializerMethodField(help_text="Of the file, once there is one.")

    class Meta:
        model = Export
        fields = [
            "id",
            "job",
            "kind",
            "format",
            "options",
            "state",
            "error",
            "name",
            "about",
            "created",
            "expires",
        ]

    def get_name(self, export: Export) -> str:
        return file_name(export)
