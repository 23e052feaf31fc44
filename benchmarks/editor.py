"""Times the editor's API calls: `python -m benchmarks.editor [FILE]`.

FILE is by default WordNet in $OBUM_SAMPLE_DATA. A second, made-up ontology has 100,000 concepts, 40,000 of
them under one parent and 2,000 in a chain. Calls pass through all middleware, in this process, on SQLite.
The baseline is the cheapest call there is, `GET O/`.
"""

import os
import random
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import django
import numpy as np

from benchmarks.clocks import stopwatch

ROUNDS = 20


class Timer:
    def __init__(self, client: Any, slug: str) -> None:
        self.client, self.address = client, f"/api/v1/ontologies/{slug}/"
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.revision = 1

    def call(self, title: str, method: str, path: str, **values: Any) -> Any:
        elapsed = stopwatch()
        response = getattr(self.client, method)(self.address + path, values)
        self.times[title].append(elapsed())
        assert response.status_code == 200, response.content
        return response.json()

    def edit(self, op: str, title: str = "", **arguments: Any) -> Any:
        body = {"base_revision": self.revision, "operations": [{"op": op, **arguments}]}
        answer = self.call(title or f"edit: {op}", "post", "changes/", **body)
        self.revision = answer["revision"]
        return answer

    def report(self, title: str) -> None:
        print(f"\n{title:44}{'median':>9}{'95th':>9}{'CPU median':>12}{'CPU 95th':>10}  (ms)")
        for name, times in self.times.items():
            (wall, cpu), (slow_wall, slow_cpu) = 1000 * np.percentile(times, [50, 95], axis=0)
            print(f"{name:44}{wall:9.1f}{slow_wall:9.1f}{cpu:12.1f}{slow_cpu:10.1f}")


def everyday_work(timer: Timer, ids: list[str], labels: list[str]) -> None:
    chooser = random.Random(0)
    for number in range(ROUNDS):
        key, other = chooser.sample(range(len(ids)), 2)
        timer.call("baseline", "get", "")
        timer.call("search, one letter", "get", "tree/search/", q=labels[key][0], limit=20)
        timer.call("search, four letters", "get", "tree/search/", q=labels[key][:4], limit=20)
        parents = timer.call("detail", "get", "concept/", concept=ids[key])["parents"]
        [new] = timer.edit("add", label=f"New concept {number}", parent=ids[key])["added"]
        timer.call("expand, after an edit", "get", "tree/", parent=next(iter(parents), ""))
        timer.edit("rename", concept=new, label=f"Renamed concept {number}")
        timer.edit("move", concept=new, to=ids[other])
        timer.edit("merge", concept=new, into=ids[key])
        timer.edit("revert", revision=timer.revision)
        timer.edit("remove", concept=f"renamed concept {number}", title="edit: remove, named by label")


def extreme_work(timer: Timer) -> None:
    for number in range(5):
        timer.edit("add", label=f"Sibling {number}", parent="wide")
        timer.call("expand 40,000 children, after an edit", "get", "tree/", parent="wide")
        timer.call("another page of them", "get", "tree/", parent="wide", page=150)
        path = timer.call("path 2,000 deep", "get", "tree/path/", concept="deep1999")["path"]
        timer.call(
            "open all of it", "post", "tree/", branches=[{"parent": one, "pages": [0]} for one in path]
        )
    timer.edit("remove", concept="wide", title="remove the parent of 40,000")
    timer.edit("revert", revision=timer.revision, title="undo that")


def extreme_table() -> bytes:
    numbers = random.Random(0).sample(range(100_000), 100_000)
    rows = ["id,parent,label", "wide,,Wide", "deep0,,Deep", "bush0,,Bush"]
    rows += [f"wide{at},wide,Child {numbers[at]}" for at in range(40_000)]
    rows += [f"deep{at},deep{at - 1},Level {at}" for at in range(1, 2000)]
    rows += [f"bush{at},bush{at // 8},Twig {numbers[at]}" for at in range(1, 57_999)]
    return "\n".join(rows).encode()


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.contrib.auth.models import User
    from django.core.files.base import ContentFile
    from django.core.management import call_command
    from rest_framework.test import APIClient

    from core.jobs import run_here
    from ontology_admin.access import ontology_named
    from ontology_admin.creating import create_ontology
    from ontology_admin.snapshot import snapshot_of

    default = Path(os.environ.get("OBUM_SAMPLE_DATA", ".")) / "ontologies" / "wordnet-nouns.tsv"
    file = Path(sys.argv[1]) if sys.argv[1:] else default
    sources = {
        "real": ContentFile(file.read_bytes(), file.name),
        "extreme": ContentFile(extreme_table(), "made-up.csv"),
    }
    call_command("migrate", verbosity=0)
    client = APIClient(headers={"Host": "localhost"})
    client.force_login(User.objects.create_superuser("benchmark"))
    for slug, source in sources.items():
        run_here(create_ontology(slug, [source], queue=False), quiet=True)
        timer = Timer(client, slug)
        timer.call("first call of a process", "get", "tree/")
        snapshot = snapshot_of(ontology_named(slug))
        everyday_work(timer, snapshot.ids, snapshot.labels)
        if slug == "extreme":
            extreme_work(timer)
        timer.report(f"{source.name}, {len(snapshot.ids):,} concepts")


if __name__ == "__main__":
    main()
