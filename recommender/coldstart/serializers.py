"""What the cold-start calls take."""

from dataclasses import fields
from typing import Any

from rest_framework import serializers as s

from recommender.community.exporting import SYNTAXES
from recommender.community.facts import LARGEST_WEIGHT
from recommender.community.profiles import VARIANTS, Method
from recommender.community.rdf_source import ROLES
from recommender.models import KnowledgeSource


class BoundedFloat(s.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if number != number:
            self.fail("invalid")
        return number


class MethodSerializer(s.Serializer[None]):
    variant = s.ChoiceField(list(VARIANTS), default=Method.variant)
    hops = s.IntegerField(min_value=1, max_value=8, default=Method.hops, help_text="A co-author is 2 away.")
    similar = s.IntegerField(min_value=1, max_value=100, default=Method.similar, help_text="Community size.")
    gamma = BoundedFloat(
        min_value=0, max_value=100, default=Method.gamma, help_text="The community's weight."
    )


def method_in(given: dict[str, Any]) -> Method:
    return Method(**{field.name: given[field.name] for field in fields(Method)})


class NewcomerSerializer(MethodSerializer):
    person = s.CharField()
    download = s.ChoiceField(["csv"], required=False)


class BootstrapSerializer(MethodSerializer):
    person = s.CharField(required=False)
    everyone = s.BooleanField(default=False, help_text="Everyone without feedback, in place of `person`.")
    strangers = s.BooleanField(
        default=True, help_text="With `everyone`, also add those who are not stored yet."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["everyone"] == ("person" in attrs):
            raise s.ValidationError("Give either a person, or everyone: true.")
        return attrs


class ColdStartExperimentSerializer(MethodSerializer):
    start = s.IntegerField(
        min_value=1, max_value=2999, default=None, allow_null=True, help_text="The first year of use."
    )
    years = s.IntegerField(min_value=1, max_value=50, default=7)
    most_publications = s.IntegerField(
        min_value=1, max_value=100_000, default=None, allow_null=True, help_text="Before the start."
    )


class ProfileExportSerializer(s.Serializer[None]):
    syntax = s.ChoiceField(list(SYNTAXES), default="turtle")
    top = s.IntegerField(min_value=1, max_value=1000, default=10, help_text="Interests for each person.")
    context = s.CharField(required=False)  # type: ignore[assignment]


class SourceUploadSerializer(s.Serializer[None]):
    file = s.FileField()
    kind = s.ChoiceField(
        KnowledgeSource.Kind.choices, default="", help_text="By default, from the extension."
    )


class PropertyChoiceSerializer(s.Serializer[None]):
    property = s.CharField(trim_whitespace=False)
    role = s.ChoiceField(list(ROLES), allow_blank=True, required=False)
    weight = BoundedFloat(min_value=0, max_value=LARGEST_WEIGHT, required=False)


class PropertyChoicesSerializer(s.Serializer[None]):
    properties = PropertyChoiceSerializer(many=True)


class KnowledgeSourceSerializer(s.ModelSerializer[KnowledgeSource]):
    kind = s.CharField()

    class Meta:
        model = KnowledgeSource
        fields = ["id", "name", "kind", "properties", "report", "read", "job"]
