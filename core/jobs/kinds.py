"""Declaring a kind of job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.utils.module_loading import import_string

Work = Callable[..., dict[str, Any] | None]


@dataclass(frozen=True)
class JobKind:
    """`work(run, **arguments)` returns the job's result. It must be safe to run again after a crash.

    `clean_up(**arguments)` runs once the job has failed or was cancelled, started or not.
    It is repeated until it gets to its end, so it too must be safe to run again.
    """

    work: Work
    clean_up: Callable[..., None] | None

    @property
    def name(self) -> str:
        return f"{self.work.__module__}.{self.work.__name__}"


def job_kind(clean_up: Callable[..., None] | None = None) -> Callable[[Work], JobKind]:
    return lambda work: JobKind(work, clean_up)


def kind_named(name: str) -> JobKind:
    kind = import_string(name)
    if not isinstance(kind, JobKind):
        raise ImportError(f"{name} is not a kind of job")
    return kind
