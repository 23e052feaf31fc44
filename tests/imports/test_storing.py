import gzip
from collections import Counter
from functools import reduce
from operator import or_

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from propagation.imports import add_feedback, import_table, summary, undo_import
from propagation.imports.events import EventWriter
from propagation.models import Batch, Event, FeedbackState, Item, Person
from tests.imports.helpers import events, load, log, people, stored_files, tags

ROWS = st.tuples(st.sampled_from(["ann", "bob"]), st.sampled_from(["red", "stout"]), st.integers(1, 2))


@settings(max_examples=20)
@given(files=st.lists(st.lists(ROWS, min_size=1, max_size=7), min_size=1, max_size=4), data=st.data())
def test_overlapping_exports_give_their_union_whatever_is_undone(ontology, monkeypatch, files, data):
    monkeypatch.setattr(EventWriter, "chunk_rows", 3)

    def check(live):
        union = reduce(or_, (Counter(files[number]) for number in live), Counter())
        assert events(ontology) == Counter((who, what) for who, what, _ in union.elements())
        assert people(ontology).keys() == {who for who, _, _ in union}

    with transaction.atomic():
        batches = [load(ontology, log(*rows)) for rows in files]
        live = list(range(len(files)))
        check(live)
        for number in data.draw(st.permutations(live)):
            undo_import(batches[number])
            live.remove(number)
            check(live)
        assert not Event.objects.exists() and not Person.objects.exists()
        transaction.set_rollback(True)


def test_a_long_file_keeps_each_persons_order_and_the_order_of_new_people(ontology, monkeypatch):
    monkeypatch.setattr(EventWriter, "chunk_rows", 2)
    load(ontology, "person,concept,value\ncy,red,0\n")
    rows = list(enumerate(["bob", "ann", "cy", "bob", "ann", "cy", "bob"], 1))
    load(ontology, "person,concept,value\n" + "".join(f"{who},red,{value}\n" for value, who in rows))
    stored = Event.objects.order_by("person", "pk").values_list("person__ident", "value")
    assert list(stored) == [
        *(("cy", value) for value in (0, 3, 6)),
        *(("bob", value) for value in (1, 4, 7)),
        *(("ann", value) for value in (2, 5)),
    ]


@pytest.mark.parametrize("undone", [0, 1, summary.UNLOCKED_TRIES])
def test_a_summary_takes_in_what_happened_while_it_was_read(ontology, monkeypatch, undone):
    load(ontology, "person,concept,action,time\nann,red,like,1000000000\n")
    leaving = [load(ontology, log(("bob", "red", day + 1))) for day in range(undone)]
    lock, arriving = summary.locked, [{"person": "cy", "concept": "red", "action": "buy", "time": 11e8}]

    def overtaken(ontology_id):
        if leaving:
            undo_import(leaving.pop())
        add_feedback(ontology, arriving if not leaving else [])
        return lock(ontology_id)

    monkeypatch.setattr(summary, "locked", overtaken)
    with summary.summarised(ontology.pk) as state:
        assert (state.actions, state.oldest_event, state.newest_event) == (["buy", "like"], 1e9, 11e8)


def test_a_row_is_the_same_event_however_it_is_spelled(ontology):
    load(ontology, "person,concept,action,time\nann,red,like,2024-02-13T00:00:00Z\n")
    again = load(ontology, "Time;Value;User;Action;Concept\n13.02.2024;1,0;ann;LIKE;red wine\n")
    assert again.counts == {"accepted": 0, "duplicates": 1, "rejected": 0}


def test_rows_without_time_or_id_are_duplicates_only_of_the_very_same_file(ontology):
    text = "person,concept\nann,red\nann,red\n"
    assert load(ontology, text).accepted == 2
    assert import_table(ontology, "renamed.csv.gz", gzip.compress(text.encode())).duplicates == 2
    assert load(ontology, text + "bob,red\n").accepted == 3


def test_an_id_counts_once_and_undo_falls_back_on_the_next_row_with_it(ontology):
    first = load(ontology, "id,person,concept\n1,ann,red\n1,ann,white\n")
    assert (first.accepted, first.duplicates) == (1, 1)
    assert add_feedback(ontology, [{"id": 1, "person": "bob", "concept": "stout"}])["duplicates"] == 1
    assert events(ontology) == {("ann", "red"): 1}
    undo_import(first)
    assert events(ontology) == {("bob", "stout"): 1}


def test_ontologies_do_not_share_duplicates(ontology, make_ontology):
    assert [load(each, log(("ann", "red", 1))).accepted for each in (ontology, make_ontology())] == [1, 1]


def test_the_same_file_adds_its_rejected_rows_once_they_can_be_used(ontology):
    feedback = "person,item\nann,w1\nann,w2\n"
    load(ontology, "item,concept\nw1,red\n")
    first = load(ontology, feedback)
    rejected = first.rejected_rows.read().decode()
    first.rejected_rows.close()
    assert rejected.startswith("line,reason,person,item\n3,the item “w2” is unknown; import an items table")
    load(ontology, "item,concept\nw2,red\n")
    assert load(ontology, feedback).counts == {"accepted": 1, "duplicates": 1, "rejected": 0}


def test_uploads_go_once_imported_and_rejected_rows_once_undone(ontology):
    batch = load(ontology, "person,concept\nann,red\nann,cider\n")
    assert [name.split("-")[0] for name in stored_files(ontology)] == ["rejected"]
    undo_import(batch)
    assert stored_files(ontology) == []


@pytest.mark.parametrize("text", ["person,concept\nann,cider\n", "person,concept,time\nann,red,01/02/2024\n"])
def test_a_file_that_cannot_be_imported_leaves_nothing(ontology, text):
    with pytest.raises(InputError, match=r"[Ll]ine 2"):
        load(ontology, text)
    assert not Batch.objects.exists() and stored_files(ontology) == []


def test_the_state_tells_readers_what_changed(ontology):
    def state():
        found = FeedbackState.objects.get(pk=ontology.pk)
        return found.version, found.epoch, found.oldest_event, found.newest_event, found.actions

    load(ontology, "person,concept,action,time\nann,red,like,1000000000\n")
    later = load(ontology, "person,concept,action,time\nann,red,Sip,1500000000\n")
    assert state() == (2, 0, 1e9, 1.5e9, ["like", "sip"])
    undo_import(later)
    assert state() == (3, 1, 1e9, 1e9, ["like"])


def test_ratings_are_on_the_ontologys_scale_if_they_fit_it(ontology):
    load(ontology, "person,concept,rating\nann,red,2\nann,white,4\n")
    load(ontology, "person,concept,rating\nbob,red,0\nbob,white,10\n")
    assert set(Event.objects.values_list("person__ident", "low", "high")) == {("ann", 1, 5), ("bob", 0, 10)}


def test_corrected_rows_keep_the_scale_of_their_file(ontology):
    first = load(ontology, "person,concept,rating\nann,red,0\nann,white,10\nbob,stuot,3\n")
    with first.rejected_rows.open() as file:
        load(ontology, file.read().decode().replace("stuot", "stout"))
    assert list(Event.objects.filter(person__ident="bob").values_list("rating", "low", "high")) == [
        (3, 0, 10)
    ]


ITEM_FILES = [
    (
        "item,concept,title\nw1,red,Old\nw2,stout,Pint\n",
        {"w1": {"title": "Old", "tags": ["red"]}, "w2": {"title": "Pint", "tags": ["stout"]}},
    ),
    ("item,concept\nw1,alba\nw1,asti\n", {"w1": {"tags": ["alba", "asti"]}}),
    ("item,title\nw1,New\nw3,Bare\n", {"w1": {"title": "New"}, "w3": {"title": "Bare"}}),
]


@settings(max_examples=8)
@given(order=st.permutations(range(3)), undone=st.permutations(range(3)))
def test_items_are_the_sum_of_the_imports_that_remain(ontology, order, undone):
    def check(live):
        wanted = {}
        for number in live:
            for item, fields in ITEM_FILES[number][1].items():
                wanted[item] = wanted.get(item, {}) | fields
        titles = dict(Item.objects.published(ontology.pk).values_list("ident", "title"))
        assert titles == {item: fields.get("title", "") for item, fields in wanted.items()}
        assert tags(ontology) == sorted(
            (item, tag) for item in wanted for tag in wanted[item].get("tags", ())
        )

    with transaction.atomic():
        batches = {number: load(ontology, ITEM_FILES[number][0]) for number in order}
        check(batches)
        for number in undone:
            undo_import(batches.pop(number))
            check(batches)
        assert not Item.objects.exists()
        transaction.set_rollback(True)


def test_events_outlive_their_items_import_and_count_again_after_the_next(ontology):
    items = load(ontology, "item,concept,title\nw1,red,Barolo\nw2,red,Barbaresco\n")
    load(ontology, "person,item\nann,w1\n")
    undo_import(items)
    assert list(Item.objects.published(ontology.pk).values_list("ident", "title")) == [("w1", "")]
    assert (events(ontology), tags(ontology)) == ({("ann", "w1"): 1}, [])
    load(ontology, "item,concept\nw1,white\n")
    assert tags(ontology) == [("w1", "white")]


def test_people_tables_add_up_and_undo_keeps_who_has_events_or_an_account(ontology):
    first = load(ontology, "user,Country,Age\nann,Italy,30\nbob,Ireland,\ncy,Peru,9\ndee,Fiji,9\n")
    second = load(ontology, "person,Age\nann,31\n")
    load(ontology, log(("bob", "red", 1)))
    Person.objects.filter(ident="cy").update(account=User.objects.create_user("cy"))
    assert people(ontology)["ann"] == {"Country": "Italy", "Age": "31"}
    undo_import(first)
    assert people(ontology) == {"ann": {"Age": "31"}, "bob": {}, "cy": {}}
    undo_import(second)
    assert people(ontology) == {"bob": {}, "cy": {}}


def test_real_ratings(make_ontology, sample_data):
    folder = sample_data / "people" / "food-world-cup"
    ontology = make_ontology((folder / "concepts.csv").read_bytes(), "food.csv")
    content = (folder / "ratings.csv").read_bytes()
    assert import_table(ontology, "ratings.csv", content).accepted == len(content.splitlines()) - 1
    assert len(people(ontology)) == 1276
