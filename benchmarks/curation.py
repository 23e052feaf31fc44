"""Profiles after an edit, impact previews, quality checks, releases and export, through a real server.

Usage: OBUM_SAMPLE_DATA=FOLDER python -m benchmarks.curation
"""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.clocks import waited_for
from benchmarks.explore import add_simulated_people, report
from tests.running_site import Site

EDITS = 20
WORDNET = "ontologies/wordnet/"


def once(what: str, work: Callable[[], Any]) -> Any:
    answer, milliseconds = waited_for(work)
    print(f"{what:<58} {milliseconds:13,.0f} ms", flush=True)
    return answer


def time_profiles(site: Site, liked: list[str]) -> None:
    """Removes one source after another. Each answer is checked, since a stale one would be quick too."""
    profile = partial(site.call, "GET", f"{WORDNET}profile/?person=one&top=200")
    report("Baseline: a profile, nothing edited", [waited_for(profile)[1] for _ in range(EDITS + 1)][1:])
    edits, profiles = [], []
    for revision, concept in enumerate(liked[:EDITS], site.call("GET", WORDNET)["revision"]):
        body = {"base_revision": revision, "operations": [{"op": "remove", "concept": concept}]}
        edits.append(waited_for(partial(site.call, "POST", f"{WORDNET}changes/", body))[1])
        answer, milliseconds = waited_for(profile)
        assert concept not in [row["concept"] for row in answer["interests"]]
        profiles.append(milliseconds)
    report("A removal, with a context's surface to check", edits)
    report("The first profile after it", profiles)


def time_impact(site: Site, concept: str) -> None:
    body = {"operations": [{"op": "remove", "concept": concept}], "dry_run": True}
    dry_run = partial(site.call, "POST", f"{WORDNET}changes/", body)
    impact = once("Impact: a dry run with its estimate", dry_run)["impact"]
    once("Impact: the job for everyone", partial(site.finish, impact, 600))


def time_release(site: Site, table: bytes) -> None:
    """A simulated release in which one row in twenty has another label."""
    lines = table.splitlines()
    label = lines[0].split(b"\t").index(b"label")
    for at in np.random.default_rng(0).integers(1, len(lines), len(lines) // 20):
        cells = lines[at].split(b"\t")
        cells[label] += b" (revised)"
        lines[at] = b"\t".join(cells)
    started = site.call("POST", f"{WORDNET}releases/", files=[("next.tsv", b"\n".join(lines))])
    once("Release: comparing", partial(site.finish, started))
    address = f"{WORDNET}releases/{started['job']}/"
    once("Release: the review", partial(site.call, "GET", address))
    once("Release: applying", lambda: site.finish(site.call("POST", address, {"otherwise": "local"})))


def main() -> None:
    table = (Path(os.environ["OBUM_SAMPLE_DATA"]) / "ontologies" / "wordnet-nouns.tsv").read_bytes()
    with tempfile.TemporaryDirectory() as folder, Site(folder).serving("--no-demo", "--workers", "1") as site:
        once("Baseline: importing WordNet", partial(site.add_ontology, "wordnet.tsv", table, "wordnet"))
        add_simulated_people(site, table)
        interests = site.call("GET", f"{WORDNET}profile/?person=one")["interests"]
        first, second, *liked = (row["concept"] for row in interests)
        site.call("POST", f"{WORDNET}contexts/", {"name": "two", "surface": {first: 0, second: 1}})
        time_profiles(site, liked)
        site.settle()
        time_impact(site, liked[EDITS])
        for when in ("first", "again"):
            once(f"Usage, {when}", partial(site.call, "GET", f"{WORDNET}usage/?concept={first}"))
            once(f"Quality, {when}", partial(site.call, "GET", f"{WORDNET}quality/?check=untouched"))
        once("Export as Turtle", partial(site.call, "GET", f"{WORDNET}export/report/?as=turtle"))
        time_release(site, table)


if __name__ == "__main__":
    main()
