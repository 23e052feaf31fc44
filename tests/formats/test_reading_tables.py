import pytest

from core.errors import InputError
from core.tables import write_table

from .samples import TABLE, links, read


def test_a_row_per_link_keeps_ids_as_text():
    document = read(TABLE)
    assert list(document.concepts) == ["007", "NA", "green tea", "a/b#c", "x:y:z"]
    assert list(document.concepts["x:y:z"].parents) == ["007", "NA"]


def test_parent_wins_over_tiers_below_a_title():
    document = read("Our teas\t\t\t\nName\tUnique ID\tPARENT\tTier 1\nTea\t1\t\tOther\nGreen\t2\t1\tOther\n")
    assert links(document).keys() == {("2", "1")}


@pytest.mark.parametrize(
    "content",
    [
        "Level 1,Level 2,Level 3\nTea,Green,Other\nTea,Black,Other\n",
        "Level 1;Level 2;Level 3\nTea;;\n;Green;\n;;Other\n;Black;Other\n",
        "Department,Aisle,Shelf\nTea,Green,Other\nTea,Black,Other\nTea,Green,\nTea,,\n",
        "path\nTea > Green > Other\nTea > Black > Other\n",
        "# teas\nTea\nTea > Green > Other\nTea > Black > Other\n",
        write_table(
            ["Tier 2", "Tier 1", "Tier 3"], [["Green", "Tea", "Other"], ["Black", "Tea", "Other"]], "xlsx"
        ),
    ],
    ids=["levels", "outline", "named levels", "path column", "lines", "xlsx"],
)
def test_paths_keep_namesakes_apart(content):
    assert links(read(content)).keys() == {
        ("Tea > Green", "Tea"),
        ("Tea > Black", "Tea"),
        ("Tea > Green > Other", "Tea > Green"),
        ("Tea > Black > Other", "Tea > Black"),
    }


def test_numbered_paths_in_any_order_below_a_title():
    document = read('All teas\n"3 - Tea > Green, loose > A - B"\n1 - Tea\n2 - Tea > Green, loose\n')
    assert links(document).keys() == {("3", "2"), ("2", "1")}
    assert document.concepts["3"].labels == {"": "A - B"}


def test_parents_that_are_not_ids_are_explained():
    document = read("id,parent,label\n1,NULL,Tea\n2,1.0,Green\n3,Green,Sencha\n4,9,Stray\n")
    assert links(document).keys() == {("2", "1"), ("3", "2"), ("4", "9")}
    assert "“NULL” as no parent" in document.warnings[0]
    assert "not declared: 9" in document.warnings[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("person,concept,rating\nann,tea,5\n", "looks like a feedback table"),
        ("item,concept,title\n1,tea,A tin\n", "looks like a table of items"),
        ("a,b\n1,2\n1,3\n", "holds no hierarchy. Line 1 has the columns “a”, “b”"),
        ("id,parent,label\n", "header but no rows"),
        ("id,parent,label\na,,A\n,a,B\n", "line 3: the row has no id"),
        ("id,parent\n" + "x" * 501 + ",\n", "longer than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_other_tables_are_refused_by_name(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_case_and_spacing_do_not_split_a_level():
    assert links(read("l1,l2\nHot tea,Green\nHOT\u00a0TEA,Black\n")).keys() == {
        ("Hot tea > Green", "Hot tea"),
        ("HOT\u00a0TEA > Black", "Hot tea"),
    }
