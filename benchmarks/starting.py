"""Times starts, first requests and file commands: `python -m benchmarks.starting [SITE] [--keep FOLDER]`.

SITE is one of `python -m benchmarks`; one concept is added to it. The baseline is a bare start of Django.
Each figure is the clock's and then the processor's, over all of OBUM's processes. Needs Linux.
"""

import argparse
import http.client
import os
import resource
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from benchmarks.simulated import write_csv
from benchmarks.sites import SITES, SLUG
from benchmarks.throughput import filled_site, processor_seconds
from tests.running_site import ROOT, Site

REPEATS = 3
SIGNING_IN_SECONDS = 8  # from the first page to the first request that needs an ontology
BARE_DJANGO = (
    "import django.conf, django.core.wsgi; django.conf.settings.configure(); "
    "django.core.wsgi.get_wsgi_application()"
)
# An installation keeps its bytecode.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

Times = tuple[float, float]


def show(title: str, times: Times) -> None:
    print(f"{title:52}{1000 * times[0]:10,.0f}{1000 * times[1]:10,.0f}", flush=True)


def time_process(*arguments: Any) -> Times:
    def used() -> float:
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))

    start, before = time.perf_counter(), used()
    subprocess.run([sys.executable, *map(str, arguments)], env=ENVIRONMENT, check=True, capture_output=True)
    return time.perf_counter() - start, used() - before


def file_commands(folder: Path) -> dict[str, list[Any]]:
    """On the demo's hierarchy and articles, and on ratings by 30 simulated people."""
    demo = ROOT / "obum_site" / "demo"
    concepts = demo / "concepts.csv"
    ids = [line.partition(",")[0] for line in concepts.read_text().splitlines()[1:]]
    rows = [(f"p{n % 30}", ids[n * 7 % len(ids)], 1 + n % 7 % 5) for n in range(900)]
    ratings = write_csv(folder / "ratings.csv", ["person", "concept", "rating"], rows)
    articles = folder / "articles.csv"
    articles.write_text((demo / "articles.csv").read_text().replace("item,about,", "item,concept,", 1))
    return {
        "describe": [concepts],
        "propagate": [concepts, ratings],
        "evaluate": [concepts, ratings],
        "classify": [concepts, articles, articles],
    }


def _has_page(site: Site) -> bool:
    with suppress(ConnectionError):
        server = http.client.HTTPConnection("127.0.0.1", site.port)
        server.request("GET", "/sign-in/")
        return server.getresponse().status == 200
    return False


@contextmanager
def started(site: Site) -> Iterator[Times]:
    """Gives the time until the first page."""
    command = [sys.executable, ROOT / "manage.py", "serve", "--port", str(site.port)]
    environment = {**site.environment, "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as site.process:
        try:
            while not _has_page(site):
                assert site.process.poll() is None, "The site did not start."
                time.sleep(0.02)
            yield time.perf_counter() - start, processor_seconds(site.process.pid)
        finally:
            site.process.terminate()


def first_requests(site: Site, person: str) -> None:
    def call(path: str, body: Any = None) -> Any:
        return site.call("POST" if body else "GET", f"ontologies/{SLUG}/{path}", body)

    def timed(title: str, work: Callable[[], Any]) -> Any:
        used, start = processor_seconds(site.process.pid), time.perf_counter()
        answer = work()
        show(title, (time.perf_counter() - start, processor_seconds(site.process.pid) - used))
        return answer

    def everything(when: str, label: str) -> None:
        for path in ("profile/", "explore/", "recommendations/", "library/search/"):
            timed(f"{when}: {path}", partial(call, f"{path}?person={quote(person)}"))
        timed(f"{when}: a concept by its label", partial(call, f"tree/path/?concept={quote(label)}"))
        timed(f"{when}: people/", partial(call, f"people/?q={quote(person)}"))

    top = timed("after the start: tree/", partial(call, "tree/"))["concepts"][0]
    everything("after the start", top["label"].upper())
    label = f"New concept {uuid.uuid4().hex}"
    operation = {"op": "add", "label": label, "parent": top["concept"]}
    timed(
        "an edit",
        partial(call, "changes/", {"base_revision": call("")["revision"], "operations": [operation]}),
    )
    everything("after the edit", label)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.starting", description=__doc__)
    parser.add_argument("site", nargs="?", default="demo", choices=SITES)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the site here for the next run")
    parser.add_argument("--repeats", type=int, default=REPEATS, help="of which the quickest is shown")
    options = parser.parse_args()
    repeats = range(options.repeats)
    with tempfile.TemporaryDirectory() as scratch:
        site = filled_site(options.site, options.keep or Path(scratch))
        print(f"{'':52}{'ms':>10}{'CPU ms':>10}")
        show("baseline: Django alone", min(time_process("-c", BARE_DJANGO) for _ in repeats))
        for name, files in file_commands(Path(scratch)).items():
            show(name, min(time_process(ROOT / "manage.py", name, *files) for _ in repeats))
        with site.serving():
            person = site.call("GET", f"ontologies/{SLUG}/people/")["people"][0]["person"]
            site.settle()
        for _ in repeats[1:]:
            with started(site) as times:
                show("serve, until the first page", times)
        with started(site) as times:
            show("serve, until the first page", times)
            time.sleep(SIGNING_IN_SECONDS)
            first_requests(site, person)


if __name__ == "__main__":
    main()
