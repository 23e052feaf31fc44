"""A long log's events as one file, which reads a hundred times faster than the database's rows.

It can always be made again. An empty file, written after it, says by its name what it holds.
"""

from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from core.derived import load_arrays, save_arrays
from core.storage import listing
from ontology_admin.models import Ontology
from propagation.models import FeedbackState
from propagation.profiles.columns import Block

# So many events are read from the database in about a fifth of a second.
EVENTS_BETWEEN_CHECKPOINTS = 50_000
MARK = ".ready2"  # change it when what a checkpoint holds changes


class Checkpoint(NamedTuple):
    epoch: int
    version: int
    events: int  # with those that only score an item's quality
    file: str

    def load(self) -> Block | None:
        """None if a newer one has just replaced it."""
        with suppress(FileNotFoundError):
            return Block.from_arrays(load_arrays(self.file))
        return None


def newest_checkpoint(ontology: Ontology) -> Checkpoint | None:
    """The newest that `ontology.feedback` continues. One of an earlier epoch holds events that have gone."""
    state, folder = ontology.feedback, _folder(ontology)
    ready = (name for name in listing(folder).files if name.endswith(MARK))
    marks = [name.removesuffix(MARK).split("-") for name in ready]
    found = [Checkpoint(int(e), int(v), int(n), f"{folder}/{file}") for e, v, n, file in marks]
    usable = (one for one in found if state.continues(one.epoch) and one.version <= state.version)
    return max(usable, default=None)


def save_checkpoint(ontology: Ontology, block: Block, events: int) -> None:
    """`block` holds the events as of `ontology.feedback`. Older checkpoints go."""
    state, folder = ontology.feedback, _folder(ontology)
    stale = listing(folder).files
    file = PurePosixPath(save_arrays(folder, block.as_arrays())).name
    mark = f"{state.epoch}-{state.version}-{events}-{file}{MARK}"
    default_storage.save(f"{folder}/{mark}", ContentFile(b""))
    if not FeedbackState.objects.filter(pk=state.pk, epoch=state.epoch).exists():
        stale += [mark, file]  # somebody in it may have been erased meanwhile
    for name in sorted(stale, key=lambda name: not name.endswith(MARK)):
        default_storage.delete(f"{folder}/{name}")


def _folder(ontology: Ontology) -> str:
    return f"{ontology.uid}/cache/events"
