"""Times every feature through each interface, on sites of several sizes and shapes, then beside its peers.

Needs Linux, and OBUM_SAMPLE_DATA for all but the demo and the shapes. On a busy machine, OBUM_CPU_TIME=1
counts processor time for what runs within one process.
"""

import argparse
import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import django

from benchmarks import catalogue
from benchmarks.figures import HEADING, Figure, too_much_growth
from benchmarks.outside import file_commands, site_commands, time_command, time_pages
from benchmarks.sites import SITES, SLUG
from tests.running_site import Site
from tests.services import postgres

# The scripts that time one feature beside a peer or a baseline. DATA is the folder of real data.
PEERS = [
    "engine DATA/ontologies/hp.obo DATA/ontologies/wordnet-nouns.tsv",
    "paper",
    "explore",
    "throughput",
    "starting",
    "formats",
    "imports",
    "editor",
    "curation",
    "population DATA/ontologies/hp.obo",
    "people",
    "lab",
    "calibrated speed DATA/ontologies/hp.obo",
    "library",
    "classifier DATA/people/arxiv-cs --examples all --splits 1",
    "recommending speed",
    "exports",
    "backup --events 1000000",
]


def shown(figure: Figure) -> Figure:
    print(figure, flush=True)
    return figure


def fill(name: str, site: Site, files: list[Path]) -> Iterator[Figure]:
    site.command("prepare", *(["--no-demo"] if files else []))
    if files:
        yield time_command(name, site, "import_ontology", "import_ontology", SLUG, files[0])
        for table in files[1:]:
            yield time_command(name, site, f"import_table {table.name}", "import_table", SLUG, table)


def time_inside(
    name: str, environment: dict[str, str], only: str
) -> tuple[list[Figure], dict[str, str], catalogue.Subjects]:
    """The figures, the addresses of the pages, and what they are about."""
    os.environ.update(environment, DJANGO_SETTINGS_MODULE="obum_site.settings", OPENBLAS_NUM_THREADS="1")
    django.setup()
    from benchmarks.inside import PAGES, Bench, subjects

    on = subjects()
    bench = Bench(name, on, only)
    figures = [shown(figure) for figure in bench.figures()]
    pages = {f"/{path}": PAGES + on.address(path) for path in catalogue.pages()}
    wanted = {what: page for what, page in pages.items() if re.search(only, f"browser {what}")}
    return figures, {what: page for what, page in wanted.items() if bench.is_whole_page(page)}, on


def measure(name: str, folder: Path, options: argparse.Namespace) -> Iterator[Figure]:
    with ExitStack() as stack:
        home = folder / "on-postgres" if options.postgres else folder
        database = stack.enter_context(postgres(home / "cluster")) if options.postgres else ""
        site, listing = Site(home, DATABASE_URL=database), folder / "files.json"
        if not listing.exists():
            folder.mkdir(parents=True, exist_ok=True)
            make = SITES[name]
            listing.write_text(json.dumps([str(file) for file in (make(folder) if make else [])]))
        files = [Path(file) for file in json.loads(listing.read_text())]
        if (home / "filled").exists():
            site.command("prepare")
        else:
            yield from map(shown, fill(name, site, files))
            (home / "filled").touch()
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
            from benchmarks.__main__ import time_inside as importable

            figures, pages, on = child.submit(importable, name, site.environment, options.only).result()
        yield from figures
        yield from map(shown, time_pages(name, site, pages))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        commands = [*(file_commands(files, on.person) if files else []), *site_commands(on, scratch)]
        for what, arguments in commands:
            if re.search(options.only, f"command {what}"):
                yield shown(time_command(name, site, what, *arguments))
        if (archive := scratch / "backup.zip").exists():
            empty = Site(scratch, DATABASE_URL=stack.enter_context(postgres()) if options.postgres else "")
            yield shown(time_command(name, empty, "restore", "restore", archive))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("sites", nargs="*", help=f"of {', '.join(SITES)}, and `peers`; by default all")
    parser.add_argument("--postgres", action="store_true", help="start a PostgreSQL server and use that")
    parser.add_argument("--only", default="", metavar="PATTERN", help="such as '^page' or 'explore'")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the sites here for the next run")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the figures here too")
    options = parser.parse_args()
    names = options.sites or [*SITES, "peers"]
    if unknown := set(names) - {*SITES, "peers"}:
        parser.error(f"there is no site {unknown.pop()}")
    print(HEADING)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o711)  # PostgreSQL may run as another user
        folder = (options.keep or Path(scratch)).resolve()
        figures = [*measure(name, folder / name, options) for name in names if name in SITES]
    for line in too_much_growth(figures, "tenth", "large"):
        print("Grows faster than the data:", line)
    if options.json:
        options.json.write_text(json.dumps([asdict(figure) for figure in figures], indent=1))
    for script in PEERS if "peers" in names else []:
        print(f"\nbenchmarks.{script}", flush=True)
        words = [
            word.replace("DATA", os.environ["OBUM_SAMPLE_DATA"]) for word in f"benchmarks.{script}".split()
        ]
        subprocess.run([sys.executable, "-m", *words], check=True)


if __name__ == "__main__":
    main()
