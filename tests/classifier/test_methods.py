import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from propagation.engine import Hierarchy
from recommender.classifier import METHODS, Document, Task, classify, classifying, validation
from recommender.classifier.boosted import boost
from recommender.classifier.measures import calibration_error

SHOP = Hierarchy.from_parents({"tea": "drinks", "coffee": "drinks", "soap": "home", "candles": "home"})


def task_of(examples, unknown, hierarchy=SHOP):
    documents = [
        text if isinstance(text, Document) else Document(text) for text in [*dict(examples), *unknown]
    ]
    pairs = [(list(dict(examples)).index(text), hierarchy.index[concept]) for text, concept in examples]
    return Task.of(documents, pairs, hierarchy, hierarchy.ids)


def answers(task, method="blend"):
    classes, confidence = classify(task, method).guesses
    return [SHOP.ids[task.concepts[one]] if one >= 0 else None for one in classes[:, 0]], confidence[:, 0]


def simulated(sizes, seed=0, signal=0.2):
    """Texts of noise in which some words belong to the text's class."""
    random = np.random.default_rng(seed)

    def text(concept):
        return " ".join(
            f"{concept[:2]}{random.integers(25)}x"
            if random.random() < signal
            else f"n{random.integers(300)}x"
            for _ in range(12)
        )

    return [(text(concept), concept) for concept, size in sizes.items() for _ in range(size)]


@pytest.mark.parametrize(("limit", "most"), [("MOST_HELD_OUT", 30), ("MOST_HELD_SCORES", 3 * 30)])
def test_of_very_many_examples_a_sample_is_tested_and_all_are_learned_from(monkeypatch, limit, most):
    monkeypatch.setattr(classifying, limit, most)
    examples = simulated({"tea": 50, "soap": 50}, signal=0.5)
    task = task_of([*examples, ("arabica beans", "coffee")], ["arabica"])
    figures = validation(task, classify(task), 0)
    assert (figures["examples"], figures["accuracy"] > 0.9, answers(task)[0]) == (30, True, ["coffee"])


def test_one_short_example_a_class_is_enough_and_labels_count():
    examples = [("EARL GREY BAGS 20CT", "tea"), ("ARABICA BEANS", "coffee"), ("LAVENDER BAR", "soap")]
    unknown = ["grey bags 50ct", "ARABIC BEAN 1LB", "Liquid soaps", "", "qqq"]
    concepts, confidence = answers(task_of(examples, unknown))
    assert concepts == ["tea", "coffee", "soap", None, None]
    assert (confidence[:3] > 1 / 3).all() and (confidence < 1).all()


def test_a_parents_label_points_to_its_children():
    assert answers(task_of([("earl grey", "tea"), ("lavender", "soap")], ["home", "drinks"]))[0] == [
        "soap",
        "tea",
    ]


def test_a_single_class_is_as_sure_as_the_item_resembles_it():
    examples = [("green leaf sencha", "tea"), ("green leaf matcha", "tea"), ("black leaf assam", "tea")]
    task = task_of(
        examples, ["green leaf", "black wax pillar for a wax dinner table", "wax pillar dinner table"]
    )
    concepts, confidence = answers(task)
    assert concepts[0] == "tea" and 1 > confidence[0] > confidence[1] > confidence[2]
    assert validation(task, classify(task), 0)["accuracy"] is None


def test_confidence_matches_accuracy_when_the_library_is_lopsided():
    examples = simulated(dict.fromkeys(["tea", "coffee", "soap", "candles"], 40))
    unknown = simulated({"tea": 500, "coffee": 200, "soap": 60, "candles": 40}, seed=1)
    concepts, confidence = answers(task_of(examples, [text for text, _ in unknown]))
    right = np.array(concepts) == [concept for _, concept in unknown]
    assert 0.75 < right.mean() < 0.99
    assert calibration_error(confidence, right) < 0.05


def test_items_of_a_concept_without_examples_are_doubted():
    examples = simulated({"tea": 20, "coffee": 20}, signal=0.6)
    unknown = simulated({"tea": 50, "soap": 100}, seed=1, signal=0.6)
    _, confidence = answers(task_of(examples, [text for text, _ in unknown]))
    assert confidence[:50].mean() > 0.85 and confidence[50:].mean() < 0.5


@pytest.mark.parametrize("method", METHODS)
def test_validation_sees_a_signal_and_invents_none(method):
    def accuracy(signal):
        task = task_of(simulated(dict.fromkeys(["tea", "coffee", "soap", "candles"], 30), signal=signal), [])
        return validation(task, classify(task, method), 0)["accuracy"]

    assert accuracy(0.7) > 0.8
    assert accuracy(0) < 0.4


def test_validation_does_not_lean_on_an_authors_habits_unless_classifying_can():
    concepts = ["tea", "coffee", "soap", "candles"]
    examples = [
        (Document(f"habit{n}x quirk{n}x", f"copy{copy}x", f"Author {n}"), concepts[n % 4])
        for n in range(24)
        for copy in range(3)
    ]
    strangers, regulars = (task_of(examples, [Document("x1", "", name)]) for name in ("New", "Author 1"))
    assert validation(strangers, classify(strangers), 0)["accuracy"] < 0.5
    assert validation(regulars, classify(regulars), 0)["accuracy"] > 0.9


def test_boosting_follows_adaboost_m1():
    classes = np.array([0, 0, 0, 1])
    nearest = np.array([[0, 1, 2], [1, 0, 2], [2, 0, 1], [3, 0, 1]])
    (first, say), *later = boost(nearest, classes)
    assert first == pytest.approx([0.25] * 4) and say == pytest.approx(np.log(3))
    assert later == []  # with half of the weight, the outvoted instance is right, and no error is left

    nearest[2] = [2, 3, 0]
    weights, say = boost(nearest, classes)[1]
    assert weights == pytest.approx([1 / 6, 1 / 6, 1 / 6, 1 / 2]) and say == pytest.approx(np.log(5))


def test_no_example_is_refused():
    with pytest.raises(InputError, match="no example"):
        classify(task_of([("", "tea")], ["green"]))


texts = st.lists(st.sampled_from(["the", "tea", "wax", "é", "绿茶", "42", "leaf", "-"]), max_size=3).map(
    " ".join
)


@settings(max_examples=30)
@given(
    st.lists(st.tuples(texts.filter(bool), st.sampled_from(SHOP.ids)), min_size=1, max_size=5),
    st.lists(texts, max_size=3),
    st.sampled_from(list(METHODS)),
)
def test_any_tiny_library_gets_ordered_confidences_below_one(examples, unknown, method):
    task = task_of(examples, unknown)
    outcome = classify(task, method)
    assert len(outcome.rows) == len(unknown) and sorted(outcome.held_rows) == list(task.examples)
    for classes, confidence in outcome.guesses, outcome.held_guesses:
        assert ((confidence >= 0) & (confidence < 1)).all() and (confidence.sum(axis=1) <= 1.001).all()
        assert (np.diff(confidence) <= 0).all() and ((classes < 0) == (confidence == 0)).all()
    assert validation(task, outcome, 0.2)["examples"] == len(task.examples)
