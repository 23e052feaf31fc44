"""Running the reasoner on a stored ontology, and keeping its inferred links."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from core.access import Account
from core.errors import ConflictError, InputError
from core.jobs import JobRun, JobStopped, job_kind, start_job, unfinished_job
from core.memo import Memo
from core.models import Job
from ontology_admin.curation.sources import files_at, latest_in_force, options_of
from ontology_admin.editing import Replacement, State, commit, document_at
from ontology_admin.editing.planning import locked
from ontology_admin.editing.states import states_changed_since
from ontology_admin.formats.hermit import ReasoningStopped, find_java
from ontology_admin.formats.reasoner import MEGABYTES, SECONDS, Reasoning, reason
from ontology_admin.formats.records import ConceptRecord, Origin
from ontology_admin.formats.wording import counted
from ontology_admin.models import Ontology, Revision
from ontology_admin.snapshot import snapshot_of
from ontology_admin.store import concepts_with_keys, json_text, load_records, records_of, stored_concepts

MOST_SECONDS = 3600
MOST_MEGABYTES = 16_384
_WITHOUT_LOGIC = {"Table", "List of paths", "no file"}

Link = tuple[str, str]

_staleness: Memo[bool] = Memo(size=32)


def has_logic(ontology: Ontology) -> bool:
    return not _WITHOUT_LOGIC.issuperset(ontology.report.get("format", "").split(" and "))


def start_reasoning(
    ontology: Ontology, user: Account, seconds: int = SECONDS, megabytes: int = MEGABYTES
) -> Job:
    if not has_logic(ontology):
        raise InputError("This ontology has no OWL axioms or OBO definitions to reason from.")
    find_java()
    with locked(ontology):
        if unfinished_job(run_reasoner, ontology_id=ontology.pk):
            raise ConflictError("The reasoner is at work on this ontology already.")
        arguments = {"ontology_id": ontology.pk, "seconds": seconds, "megabytes": megabytes}
        return start_job(run_reasoner, "Run the reasoner", arguments, user=user, ontology_id=ontology.pk)


@job_kind()
def run_reasoner(run: JobRun, ontology_id: int, seconds: int, megabytes: int) -> dict[str, Any]:
    if run.job.result:
        return run.job.result
    ontology = Ontology.objects.get(pk=ontology_id)
    read_at = ontology.revision
    run.progress(0.05, "Reading the ontology")
    document, merged = document_at(ontology, read_at)
    document.missing_imports = ontology.report.get("missing_imports", [])
    run.progress(0.2, "Reasoning")
    try:
        found = reason(
            *(document, files_at(ontology, read_at), options_of(ontology), merged),
            seconds=seconds,
            megabytes=megabytes,
            should_stop=run.should_stop,
        )
    except ReasoningStopped:
        raise JobStopped from None
    outcome = {
        "inconsistent": found.inconsistent,
        "links": len(found.inferred),
        "equivalents": found.equivalents,
        "unsatisfiable": found.unsatisfiable,
        "messages": found.messages,
    }
    if not found.inconsistent:
        run.progress(0.9, "Storing the links")
        _store(ontology, found, outcome, read_at, run)
    return {**outcome, "revision": ontology.revision}


def _store(ontology: Ontology, found: Reasoning, outcome: dict[str, Any], read_at: int, run: JobRun) -> None:
    # An inferred equivalence is a link each way. It then shows, goes stale and is dropped like any other.
    links = [*found.inferred, *found.equivalents, *[(other, one) for one, other in found.equivalents]]
    numbers = f"{counted(len(found.inferred), 'link')} and {counted(len(found.equivalents), 'equivalence')}"
    snapshot_of(ontology)
    with locked(ontology):
        if _logic_changed_since(ontology, read_at):
            raise ConflictError("The hierarchy was edited while the reasoner was at work. Run it again.")
        edit, kind = _with_inferred(ontology, links), Revision.Kind.REASONING
        commit(ontology, edit, author=run.job.user, message=f"Inferred {numbers}", kind=kind, details=outcome)
        run.keep_result({**outcome, "revision": ontology.revision})


def drop_inferences(ontology: Ontology, user: Account) -> None:
    snapshot_of(ontology)
    with locked(ontology):
        edit = _with_inferred(ontology, [])
        if edit.records:
            commit(
                ontology,
                edit,
                author=user,
                message="Dropped the inferred links",
                kind=Revision.Kind.REASONING,
            )


def _with_inferred(ontology: Ontology, links: Iterable[Link]) -> Replacement:
    """The edit after which exactly these links are inferred. A link that is stated stays so."""
    gained = defaultdict(list)
    for child, parent in links:
        gained[child].append(parent)
    index = snapshot_of(ontology).index
    records = with_links_of_origin(ontology, "inferred") | load_records(
        ontology.pk, [index[c] for c in gained]
    )
    changed = []
    for record in records.values():
        parents: dict[str, Origin] = {up: how for up, how in record.parents.items() if how != "inferred"}
        for parent in gained[record.id]:
            parents.setdefault(parent, "inferred")
        changed.append(replace(record, parents=parents))
    return Replacement(changed)


def with_links_of_origin(ontology: Ontology, origin: str) -> dict[int, ConceptRecord]:
    """The concepts that have a link of this origin."""
    rows = ontology.concepts.alias(text=json_text("parents")).filter(text__contains=f'"{origin}"')
    return {key: record for key, record in records_of(rows) if origin in record.parents.values()}


def links_of_origin(ontology: Ontology, origin: str) -> list[Link]:
    records = with_links_of_origin(ontology, origin).values()
    return [(one.id, parent) for one in records for parent, how in one.parents.items() if how == origin]


def last_result(ontology: Ontology) -> Revision | None:
    """The reasoner's revision that is in force, unless its links were dropped."""
    revision = latest_in_force(ontology, Revision.Kind.REASONING, ontology.revision)
    return revision if revision and "links" in revision.details else None


def is_stale(ontology: Ontology, result: Revision) -> bool:
    key = ontology.uid, ontology.revision, result.number
    return _staleness.get(key, lambda: _logic_changed_since(ontology, result.number))


def inferences_are_stale(ontology: Ontology) -> bool:
    """Whether there are inferred links, and an edit since could have changed them."""
    result = last_result(ontology)
    return bool(
        result and (result.details["links"] or result.details["equivalents"]) and is_stale(ontology, result)
    )


def _logic_changed_since(ontology: Ontology, revision: int) -> bool:
    """Texts do not count, nor do edits that have been undone."""
    releases = (latest_in_force(ontology, Revision.Kind.RELEASE, at) for at in (revision, ontology.revision))
    if len(set(releases)) > 1:
        return True
    if ontology.structure_version <= revision:
        return False
    then = states_changed_since(ontology.pk, revision)
    now = (*stored_concepts(rows) for rows in concepts_with_keys(ontology.pk, then))
    return any(_logic(then[key]) != _logic(State(record, removed)) for key, record, removed, _ in now)


def _logic(state: State | None) -> tuple[Any, ...] | None:
    if state is None or state.removed:
        return None
    record = state.record
    return record.kind, record.deprecated, set(record.parents), set(record.equivalents)


def last_job(ontology: Ontology) -> Job | None:
    return ontology.jobs.filter(kind=run_reasoner.name).order_by("pk").last()


def reasoning_status(ontology: Ontology) -> dict[str, Any]:
    """The inferences in force, and what stopped the last run if it gave none."""
    snapshot, result, job = snapshot_of(ontology), last_result(ontology), last_job(ontology)
    details = result.details if result else {}

    def named(concept: str) -> dict[str, str]:
        return snapshot.describe(snapshot.index[concept])

    equivalents = details.get("equivalents", [])
    both_ways = {link for one, other in equivalents for link in [(one, other), (other, one)]}
    links = [link for link in links_of_origin(ontology, "inferred") if link not in both_ways]
    inconsistent = bool(job and job.result.get("inconsistent"))
    return {
        "revision": result and result.number,
        "stale": bool(result and is_stale(ontology, result)),
        "links": sorted(
            ({**named(child), "parent": named(parent)} for child, parent in links),
            key=lambda link: link["label"],
        ),
        "equivalents": [[named(one), named(other)] for one, other in equivalents],
        "unsatisfiable": [named(concept) for concept in details.get("unsatisfiable", [])],
        "inconsistent": inconsistent,
        "messages": (job.result if job and inconsistent else details).get("messages", []),
        "job": job and job.pk,
    }
