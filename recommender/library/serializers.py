"""What the library's API and pages take and give."""

from typing import Any

from rest_framework import serializers
from rest_framework.fields import BooleanField, CharField, FileField, FloatField, IntegerField, ListField

from propagation.models import Item
from recommender.library.searching import MOST_HITS
from recommender.library.topics import Topic


def _optional(help_text: str) -> CharField:
    return CharField(default="", allow_blank=True, help_text=help_text)


class LibrarySearchSerializer(serializers.Serializer[None]):
    q = _optional('Words, "a phrase", -unwanted or prefix*. Empty lists the newest items.')
    topic = _optional("A concept's id or label. Its descendants count too.")
    person = _optional("Re-rank by this person's profile. Needs a role that may see people.")
    untagged = BooleanField(default=False, help_text="Only items that have no concept.")
    limit = IntegerField(default=20, min_value=1, max_value=MOST_HITS)
    offset = IntegerField(default=0, min_value=0)


class LibraryTopicSerializer(serializers.Serializer[None]):
    concept = CharField()
    label = CharField()  # type: ignore[assignment]
    confidence = FloatField()
    source = CharField(help_text="import, classifier or curator")  # type: ignore[assignment]


class LibraryEntrySerializer(serializers.Serializer[None]):
    id = IntegerField()
    item = CharField()
    title = CharField()
    authors = CharField()
    year = IntegerField(allow_null=True)
    url = CharField()
    topics = LibraryTopicSerializer(many=True)


class LibraryItemSerializer(LibraryEntrySerializer):
    text = CharField()


class LibraryHitSerializer(LibraryEntrySerializer):
    excerpt = CharField()
    reason = CharField(help_text="Empty unless re-ranked.")


class LibraryFoundSerializer(serializers.Serializer[None]):
    total = IntegerField()
    items = LibraryHitSerializer(many=True)


class DocumentsUploadSerializer(serializers.Serializer[None]):
    file = ListField(child=FileField(allow_empty_file=True), allow_empty=False)
    concept = _optional("Tags every new item.")


class LogsUploadSerializer(serializers.Serializer[None]):
    file = ListField(child=FileField(allow_empty_file=True), allow_empty=False)
    site = _optional("The site whose paths a web server's log holds. By default, the one that fits best.")
    add_people = BooleanField(default=False, help_text="Make a person of each unknown user name.")


class FetchSerializer(serializers.Serializer[None]):
    url = CharField()
    concept = _optional("Tags the item if it is new.")


class AllowedHostsSerializer(serializers.Serializer[None]):
    hosts = ListField(child=CharField(allow_blank=True), help_text="Each is `host` or `host:port`.")


def described(item: Item, topics: list[Topic]) -> dict[str, Any]:
    fields = {name: getattr(item, name) for name in ("title", "authors", "year", "url")}
    listed = [{name: value for name, value in topic._asdict().items() if name != "key"} for topic in topics]
    return {"id": item.pk, "item": item.ident, **fields, "topics": listed}
