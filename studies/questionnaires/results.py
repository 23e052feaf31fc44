"""What has been answered so far."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Max, Q, QuerySet
from django.http import HttpResponse
from django.utils.text import slugify

from core.downloads import audited, csv_download
from ontology_admin.snapshot import snapshot_of
from studies.models import Answer, Questionnaire, Respondent
from studies.questionnaires.concepts import fate, shown_labels, surviving

ANSWER_COLUMNS = ("person", "concept", "shown_as", "rating", "low", "high", "time", "position")
CONSENT_COLUMNS = ("person", "answered", "consented", "finished", "consent")


def with_counts(questionnaires: QuerySet[Questionnaire]) -> QuerySet[Questionnaire]:
    finished = Count("respondents", filter=Q(respondents__finished__isnull=False))
    return questionnaires.annotate(started=Count("respondents"), finished=finished).order_by("-pk")


def respondents_of(questionnaire: Questionnaire) -> QuerySet[Respondent]:
    """Newest first, each with the number of questions `answered`."""
    return questionnaire.respondents.annotate(answered=Count("answers__answered")).order_by("-pk")


def stamp(questionnaire: Questionnaire) -> str:
    """Changes whenever the results do."""
    people = questionnaire.respondents.aggregate(Count("pk"), Count("finished"), Count("person"), Max("pk"))
    answers = _answers(questionnaire).aggregate(Count("pk"), Max("answered"))
    return slugify(str([*people.values(), *map(str, answers.values()), questionnaire.ontology.revision]))


def summarise(questionnaire: Questionnaire) -> dict[str, Any]:
    people = questionnaire.respondents.aggregate(started=Count("pk"), finished=Count("finished"))
    concepts = _distributions(questionnaire)
    return {
        **people,
        "completion": people["finished"] / people["started"] if people["started"] else None,
        "ratings": sum(row["ratings"] for row in concepts),
        "skipped": sum(row["skipped"] for row in concepts),
        "points": list(questionnaire.points),
        "concepts": concepts,
    }


def answer_rows(questionnaire: Questionnaire, respondents: Sequence[int] | None = None) -> list[list[Any]]:
    """Rows of `ANSWER_COLUMNS`, which are those of a feedback table. The rating is blank for "don't know"."""
    ids, low, high = snapshot_of(questionnaire.ontology).ids, questionnaire.low, questionnaire.high
    answers = _answers(questionnaire).order_by("respondent", "position")
    if respondents is not None:
        answers = answers.filter(respondent__in=respondents)
    columns = answers.values_list("respondent__pseudonym", "concept", "label", "value", "answered")
    numbers: Counter[str] = Counter()
    rows = []
    for person, concept, label, value, answered in columns.iterator():
        numbers[person] += 1
        rows.append([person, ids[concept], label, value, low, high, _written(answered), numbers[person]])
    return rows


def consent_rows(questionnaire: Questionnaire, respondents: Sequence[int] | None = None) -> list[list[Any]]:
    """Rows of `CONSENT_COLUMNS`."""
    chosen = respondents_of(questionnaire)
    if respondents is not None:
        chosen = chosen.filter(pk__in=respondents)
    columns = chosen.values_list("pseudonym", *CONSENT_COLUMNS[1:])
    return [
        [person, answered, _written(consented), _written(finished), text]
        for person, answered, consented, finished, text in columns
    ]


def answers_csv(questionnaire: Questionnaire) -> HttpResponse:
    table = csv_download(_file_name(questionnaire, "answers"), ANSWER_COLUMNS, answer_rows(questionnaire))
    return audited(table, f"the answers to questionnaire {questionnaire.pk}", questionnaire.ontology)


def respondents_csv(questionnaire: Questionnaire) -> HttpResponse:
    table = csv_download(_file_name(questionnaire, "consent"), CONSENT_COLUMNS, consent_rows(questionnaire))
    return audited(table, f"the consent to questionnaire {questionnaire.pk}", questionnaire.ontology)


def _answers(questionnaire: Questionnaire) -> QuerySet[Answer]:
    return Answer.objects.filter(respondent__questionnaire=questionnaire, answered__isnull=False).order_by()


def _distributions(questionnaire: Questionnaire) -> list[dict[str, Any]]:
    """Answers stay with the concept that was asked, even if it has been merged into another since."""
    snapshot = snapshot_of(questionnaire.ontology)
    tallies: dict[int, Counter[int | None]] = defaultdict(Counter)
    shown = {}
    grouped = _answers(questionnaire).values_list("concept", "value").annotate(Count("pk"), Max("label"))
    for concept, value, number, label in grouped:
        tallies[concept][value], shown[concept] = number, label
    asked = shown_labels(snapshot, surviving(snapshot, questionnaire.concepts))
    rows = []
    for key, label in (asked | {key: shown[key] for key in sorted(shown) if key not in asked}).items():
        counts = [tallies[key][point] for point in questionnaire.points]
        total = sum(point * tallies[key][point] for point in questionnaire.points)
        rows.append(
            {
                "concept": snapshot.ids[key],
                "label": label,
                "note": "" if key in asked else fate(snapshot, key),
                "counts": counts,
                "ratings": sum(counts),
                "skipped": tallies[key][None],
                "mean": total / sum(counts) if any(counts) else None,
            }
        )
    return rows


def _written(moment: Any) -> str:
    return moment.isoformat(timespec="seconds") if moment else ""


def _file_name(questionnaire: Questionnaire, what: str) -> str:
    return slugify(f"{questionnaire.title[:60]} {what}", allow_unicode=True)
