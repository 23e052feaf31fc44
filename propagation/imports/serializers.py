"""The shapes of the import calls. Rows are only described here: `propagation.reading` checks them."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import CharField, FloatField, IntegerField, JSONField, Serializer

from propagation.models import Batch
from propagation.reading import Interpretation


class FeedbackRowSerializer(Serializer[None]):
    person = CharField(help_text="Or `user`.")
    concept = CharField(required=False, help_text="An id, IRI or label. Give either this or `item`.")
    item = CharField(required=False)
    action = CharField(required=False)
    value = FloatField(required=False, help_text="How many times the action counts. Default 1.")
    rating = FloatField(
        required=False, help_text="On the ontology's scale, unless `low` and `high` are given."
    )
    low = FloatField(required=False)
    high = FloatField(required=False)
    quality = FloatField(required=False, help_text="A score for the item. It never enters a profile.")
    time = CharField(required=False, help_text="ISO 8601 or Unix time; or `timestamp`. Default: now.")
    id = CharField(required=False, help_text="Makes resending safe: an id seen before is a duplicate.")


class ItemRowSerializer(Serializer[None]):
    item = CharField()
    concept = CharField(required=False, help_text="For several concepts, send a row for each.")
    confidence = FloatField(required=False, min_value=0, max_value=1)
    title = CharField(required=False)
    text = CharField(required=False)
    url = CharField(required=False)
    authors = CharField(required=False, help_text="Separated by semicolons.")
    year = IntegerField(required=False)


class RejectedRowSerializer(Serializer[None]):
    index = IntegerField(help_text="The row's position in the list, from 0.")
    error = CharField()


class RowsAddedSerializer(Serializer[None]):
    accepted = IntegerField()
    duplicates = IntegerField()
    rejected = RejectedRowSerializer(many=True)


class InterpretedSerializer(Serializer[None]):
    interpretation = JSONField(
        required=False,
        help_text="Corrections, as a JSON object with any of: kind, columns, time_format, date_order, zone, "
        "decimal, scale, actions.",
    )

    def chosen(self) -> Interpretation:
        self.is_valid(raise_exception=True)
        return Interpretation.from_json(self.validated_data.get("interpretation") or {})


class TableUploadSerializer(InterpretedSerializer):
    file = serializers.FileField()


class TablesUploadSerializer(InterpretedSerializer):
    file = serializers.ListField(
        child=serializers.FileField(), min_length=1, help_text="One table or several."
    )


class PreviewSerializer(Serializer[None]):
    interpretation = JSONField()
    questions = JSONField(help_text="What must be settled, by `interpretation`, before an import.")
    header = serializers.ListField(child=CharField(allow_blank=True))
    sample = JSONField()
    rows = IntegerField(help_text="How many rows were looked at.")
    is_whole = serializers.BooleanField(help_text="Whether those were all.")
    warning = CharField(allow_blank=True)
    rejected = IntegerField(required=False)
    rejections = JSONField(required=False)
    actions = JSONField(required=False)


class ImportSerializer(serializers.ModelSerializer[Batch]):
    user: Any = serializers.StringRelatedField(allow_null=True)

    class Meta:
        model = Batch
        fields = [
            *("id", "name", "kind", "state", "user", "job", "created"),
            *("accepted", "duplicates", "rejected", "interpretation", "report"),
        ]
