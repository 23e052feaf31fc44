from datetime import UTC, datetime

import pytest

from core.errors import InputError
from propagation.reading import Interpretation, interpret, open_table, read_feedback, read_items, table_kind

MOMENT = datetime(2024, 2, 13, 14, 5, tzinfo=UTC).timestamp()


def understood(text, **choices):
    chosen = Interpretation.from_json(choices)
    table = open_table("f.csv", text.encode(), chosen)
    return table, *interpret(table, chosen)


def read(text, **choices):
    table, interpretation, questions = understood(text, **choices)
    assert not questions
    return read_feedback(table, interpretation, str, str)


def column(name, *cells):
    return f"person;concept;{name}\n" + "".join(f"ann;red;{cell}\n" for cell in cells)


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-13T14:05:00Z",
        "2024-02-13 14:05",
        "2024-02-13T15:05:00+01:00",
        "2024-02-13 14:05:00 UTC",
        "2024/2/13 14:05",
        "13.02.2024 14:05",
        "13/02/24 14:05",
        "2/13/2024 2:05 PM",
        "13/02/2024, 15:05 GMT+1",
        "13 Feb 2024 14:05",
        "February 13, 2024 2:05pm",
        "Tue Feb 13 2024 15:05:00 GMT+0100 (Central European Time)",
        "20240213140500",
        "1707833100",
        "1707833100000",
    ],
)
def test_spellings_of_one_time(text):
    assert read(column("time", text)).time == [MOMENT]
    assert read(column("time", text, "")).time == [MOMENT, None]  # a mixed column is read cell by cell


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        (column("time", "2024-02-13 15:05"), {"zone": "Europe/Rome"}),
        (column("time", "45335,586805556"), {"time_format": "spreadsheet"}),
        (column("time", "14h05 13/2/2024"), {"time_format": "%Hh%M %d/%m/%Y"}),
        ("user,concept,Date,Time\nann,red,2024-02-13,14:05\n", {}),
    ],
)
def test_times_that_need_a_choice_or_two_columns(text, choices):
    assert read(text, **choices).time == [MOMENT]


def test_one_telling_date_settles_the_order_of_all():
    days = [
        datetime.fromtimestamp(t, UTC).month for t in read(column("time", "01/02/2024", "13/02/2024")).time
    ]
    assert days == [2, 2]


@pytest.mark.parametrize(
    ("text", "about", "line"),
    [
        (column("time", "02/02/2024", "01/02/2024"), "date_order", 3),
        (column("time", "13/02/2024", "02/13/2024", "01/02/2024"), "date_order", 4),
        (column("time", "24-02-01"), "date_order", 2),
        (column("time", "45335"), "time_format", 2),
        (column("value", "2", "1.234"), "decimal", 3),
        ('person,concept,value\nann,red,"1,234"\n', "decimal", 2),
        (column("rating", "4", "4"), "scale", 2),
        ("person,film,rating,low,high\nann,red,4,1,5\n", "columns", 1),
    ],
)
def test_what_is_ambiguous_is_asked(text, about, line):
    assert [(question.about, question.line) for question in understood(text)[2]] == [(about, line)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (column("value", "1.234", "0,5", "1.234,5", "1 000"), [1234, 0.5, 1234.5, 1000]),
        (column("value", "1.234", "0.5", "1,234.5", "−2e1"), [1.234, 0.5, 1234.5, -20]),
        ("person,concept,value\nann,red,1.234\n", [1.234]),
    ],
)
def test_the_decimal_mark_is_taken_from_the_other_numbers(text, values):
    assert read(text).value == values


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (",red,,,,,", "person is missing"),
        ("ann,,,,,,", "neither a concept nor an item"),
        ("ann,red,w1,,,,", "both a concept and an item"),
        ("ann,red,,nan,,,", "“nan” is not a number"),
        ("ann,red,,1e999,,,", "is beyond"),
        ("ann,red,,,6,,", "outside the scale 1 to 5"),
        ("ann,red,,,,3,", "belongs to an item"),
        ("ann,red,,,,,2024-02-30", "is not a time"),
        ("ann,red,,,,,13 Feb", "is not a time"),
        ("ann,red,,,,,13 Feb 2024 10:00 CST", "zone CST"),
        ("ann,red,,,,,0001-01-01", "between the years"),
        ('"a\nb",red,,,,,', "line break"),
        ("ann,red,,,,,,surplus", "8 cells"),
    ],
)
def test_an_unusable_row_keeps_its_line_and_reason(row, reason):
    rows = read(f"person,concept,item,value,rating,quality,time\nbob,red,,,,,\n{row}\n", scale=[1, 5])
    assert rows.person == ["bob"]
    assert [(bad.line, reason in bad.reason) for bad in rows.bad_rows] == [(3, True)]


def test_a_row_is_an_action_unless_it_only_scores():
    rows = read(
        "user,item,action,rating,quality\n007,w,Not Interesting,,\nNA,w,,2,\nc,w,BUY,4,\nd,w,,,3\ne,w,,,\n"
    )
    assert rows.person[:2] == ["007", "NA"]
    assert rows.action == ["not_interesting", None, "buy", None, None]
    assert rows.value == [1, None, 1, None, 1]
    assert (rows.low[1], rows.high[1]) == (2, 4)


def test_a_blank_in_a_table_of_ratings_is_no_like():
    assert [bad.reason for bad in read(column("rating", "1", "", "5")).bad_rows] == ["the rating is missing"]


def test_the_rows_of_an_item_are_merged():
    table, interpretation, _ = understood('item,concept,title,authors\nw,red,Barolo,"A;B "\nw,alba,,\nv,,,\n')
    assert read_items(table, interpretation, str).fields == {
        "w": {"title": "Barolo", "authors": "A; B", "tags": {"red": 1, "alba": 1}},
        "v": {"title": None, "authors": None, "tags": {}},
    }


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"User,Item,Timestamp\na,b,1\n", "feedback"),
        (b"userId,movieId,rating\n1,2,3\n", "feedback"),
        (b"item,concept\na,b\n", "items"),
        (b"person,age\na,3\n", "people"),
        (b"id,parent,label\na,,A\n", None),
        (b"Aisle,Shelf,Item\na,b,c\n", None),
        (b'<?xml version="1.0"?>\n<rdf:RDF/>', None),
        (b'{\n "@graph": []\n}', None),
        (b"\x89PNG\0\0\x81\x8d", None),
    ],
)
def test_table_kind(content, kind):
    assert table_kind("file", content) == kind


@pytest.mark.parametrize(
    "choices",
    [
        [],
        {"colour": "red"},
        {"scale": [5, 1]},
        {"scale": ["1", "5"]},
        {"zone": "Mars"},
        {"columns": {"a": 1}},
    ],
)
def test_wrong_choices_are_refused(choices):
    with pytest.raises(InputError):
        Interpretation.from_json(choices)
