from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from core.errors import InputError
from recommender.community.experiment import Design, initial_profiles, measure, run_experiment
from recommender.community.facts import Facts, Publication, year_in
from recommender.community.network import Topics, build_network
from recommender.community.practice import communities, ties
from recommender.community.profiles import Method, borrowed
from recommender.community.rdf_source import parse_graph, read_rdf, survey
from recommender.community.relations_table import read_relations

GROUP = (Path(__file__).parent / "group.ttl").read_bytes()


def network_of(papers, relations=(), people=()):
    """Papers are (authors, topic, year), with one letter for each author."""
    publications = [
        Publication(f"p{n}", list(who), {topic: 1.0}, year) for n, (who, topic, year) in enumerate(papers)
    ]
    return build_network([Facts(publications, list(relations), list(people))], Topics(int, np.arange(4)))


def community_of(network, ident, hops=4, size=10):
    row = communities(network, np.array([network.index[ident]]), hops, size)
    return {network.people[at]: value for at, value in zip(row.indices, row.data, strict=True)}


def test_a_publication_counts_one_over_its_age():
    network = network_of([("a", 0, 2020), ("a", 0, 2017), ("a", 1, 2019), ("a", 2, 2021), ("a", 3, None)])
    assert (network.authored(2020) @ network.topics).toarray()[0] == pytest.approx([1.25, 0.5, 0, 0.1])


def test_activation_follows_ties_up_to_the_hop_limit():
    network = network_of(
        [("ab", 0, 2000), ("ab", 0, 2001), ("ac", 0, 2001), ("cd", 0, 2001), ("ef", 0, 2001)]
    )
    assert community_of(network, "a", hops=1) == {}
    assert community_of(network, "a", hops=2) == {"b": 1, "c": 0.5}
    # b holds 1/3. c holds 1/6, of which a quarter goes on to d and a quarter comes back.
    assert community_of(network, "a") == pytest.approx({"b": 1, "c": 5 / 8, "d": 1 / 8})
    assert list(community_of(network, "a", size=1)) == ["b"]
    assert ties(network, [0, 1, 3]) == {(0, 1): {"authorship": 2}}


@pytest.mark.parametrize(
    ("weight", "expected"), [(2, {"b": 0.25, "s": 1}), (0.25, {"b": 1, "s": 0.5}), (0, {"b": 1})]
)
def test_a_relation_counts_by_its_weight_and_only_once(weight, expected):
    relations = [("s", "supervises", "a", weight, None), ("a", "supervises", "s", weight, None)]
    assert community_of(network_of([("ab", 0, 2000)], relations, "s"), "a") == expected


def test_the_two_new_person_variants():
    profiles = csr_array([[4.0, 2, 0], [1, 0, 0], [1, 0, 1], [0, 0, 0]])
    community, method = csr_array([[1, 0.5, 0.25, 1]]), Method("union", gamma=3)
    assert borrowed(community, profiles, method).toarray()[0] == pytest.approx([1.75, 0.5, 0.25])
    assert borrowed(community, profiles, replace(method, variant="majority")).toarray()[0] == pytest.approx(
        [1.75, 0, 0]
    )


def test_the_measures_are_the_papers():
    scores = measure(csr_array([[1.0, 9, 8, 7, 0, 0]]), csr_array([[1.0, 1, 0, 0, 1, 0]]))
    expected = {"precision": 2 / 3, "error_rate": 2 / 5, "overlap": 2 / 5, "top_hits": 1 / 3}
    assert {name: values[0] for name, values in scores.items()} == pytest.approx(expected)


EARLY = [("ab", 0, 2000), ("b", 1, 2000), ("a", 2, 2001), ("a", 0, 2002), ("a", 1, 2003)]


def test_the_experiment_on_a_worked_example():
    result = run_experiment(network_of(EARLY), Design(2002), Method())
    means = {
        name: (each["precision"]["mean"], each["error_rate"]["mean"][0])
        for name, each in result["series"].items()
    }
    assert (result["people"], result["design"]["years"]) == (1, 2)
    assert means["none"] == ([0, 0.5, 1], 0)
    assert means["new-system"] == ([0.5, 0.5, 1], 0.333333)
    assert means["union"] == ([1, 1, 1], 0.333333)
    with pytest.raises(InputError, match="from 2001 to 2003"):
        run_experiment(network_of(EARLY), Design(2000), Method())


def rows_from(year):
    authors = st.text("Aabcx", min_size=1, max_size=3).map(lambda text: sorted(set(text)))
    years = st.none() | st.integers(year, year + 3)
    relation = st.tuples(
        st.sampled_from("Aab"), st.just("knows"), st.sampled_from("abcx"), st.just(3.0), years
    )
    return st.tuples(
        st.lists(st.tuples(authors, st.integers(0, 3), years), max_size=5), st.lists(relation, max_size=3)
    )


@settings(max_examples=25)
@given(rows_from(2002), rows_from(2004))
def test_later_and_undated_rows_change_nothing(after_start, after_end):
    method, known = Method(similar=1), [("a", "member", "x", 5.0, 2000)]

    def profiles(papers=(), relations=()):
        network = network_of([*EARLY, *papers], [*known, *relations])
        found = initial_profiles(network, np.array([network.index["a"]]), 2002, method)
        return {name: rows.toarray().tolist() for name, rows in found.items()}

    def result(papers=(), relations=()):
        return run_experiment(network_of([*EARLY, *papers], [*known, *relations]), Design(2002, 2), method)

    assert profiles(*after_start) == profiles()
    assert result(*after_end) == result()


def test_rdf_is_read_with_the_guessed_roles():
    graph = parse_graph("group.ttl", GROUP)
    found = {each["label"]: each for each in survey(graph)}
    assert (found["dct:creator"]["count"], found["ex:mentors"]["role"]) == (3, "")
    assert found["bibo:authorList"]["examples"] == ["paper-3 → author-2, author-3"]
    facts = read_rdf(graph, {each["property"]: each for each in found.values()}, known={"Author 3"})
    assert {each.title: (each.authors, each.year) for each in facts.publications} == {
        "Paper 1": (["author-1", "author-2"], 2020),
        "Paper 2": (["author-1"], 2019),
        "Paper 3": (["author-2", "Author 3"], 2017),
        "Paper 4": (["Author 3"], None),
    }
    assert "student-1" in facts.people
    assert "forthcoming" in facts.notes[0]


def test_an_untyped_colleague_is_the_known_person_but_a_project_with_that_number_is_not():
    graph = parse_graph(
        "a.ttl",
        b"@prefix : <https://a.example/staff/> . :7 a :Person ; :knows :8, :9 ; "
        b":knows <https://a.example/projects/12> .",
    )
    facts = read_rdf(graph, {"https://a.example/staff/knows": {"role": "relation"}}, known={"8", "12"})
    assert facts.people == ["7", "8"]


def test_people_who_share_a_local_name_stay_apart():
    graph = parse_graph(
        "a.ttl", b"<urn:x:p> <urn:x:by> <https://a.example/#me>, <https://b.example/#me>, 'author-9' ."
    )
    facts = read_rdf(graph, {"urn:x:by": {"role": "author"}}, known={"me"})
    assert facts.people == ["author-9", "https://a.example/#me", "https://b.example/#me"]


@pytest.mark.parametrize(
    "text", ["2019", "2019.0", "2019-03-04T10:00:00Z", "4.3.2019", "March 4, 2019", "20190304"]
)
def test_years_in_any_spelling(text):
    assert year_in(text) == 2019


def test_a_table_of_relations_as_people_save_it():
    text = "Our group\n\nFrom;Type;To;Weight;Since\na;Supervises;b;0,5;01/02/2019\n;;;;\na;;x;;\n"
    assert read_relations("r.csv", text.encode("utf-16")) == [
        ("a", "supervises", "b", 0.5, 2019),
        ("a", "related", "x", 1, None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("person,friend\na,b", "no column “other”"),
        ("person,other\na,b\nc,", "line 3: the other column is empty"),
        ("person,other,weight\na,b,nan", "line 2: the weight “nan” is not a number"),
        ("person,other,weight\na,b,-1", "from 0 to 100"),
        ("person,other,year\na,b,19", "no year of four digits"),
        ("person,other\n", "no rows"),
    ],
)
def test_a_bad_table_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_relations("r.csv", text.encode())
