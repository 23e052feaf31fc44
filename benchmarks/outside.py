"""Times what runs in processes of its own: commands, and pages in a browser."""

import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.catalogue import Subjects
from benchmarks.figures import Figure
from benchmarks.sites import SLUG
from tests.running_site import ROOT, Site, chromium, wait_until

QUIET_SECONDS = 0.3  # shorter than the rest after which Explore refines a sample
# A child inherits its parent's peak memory, so a small process starts the command and reports on it.
LAUNCHER = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(status, usage.ru_maxrss)
"""


def time_command(name: str, site: Site, what: str, *arguments: Any) -> Figure:
    command = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, ROOT / "manage.py", *map(str, arguments)]
    start = time.perf_counter()
    done = subprocess.run(command, env=site.environment, capture_output=True, text=True, check=True)
    took, (status, peak_kb) = 1000 * (time.perf_counter() - start), map(int, done.stdout.split())
    note = done.stderr.strip().rpartition("\n")[2][:90] if status else ""
    return Figure(name, "command", what, took, peak_mb=peak_kb / 1024, note=note)


def site_commands(on: Subjects, folder: Path) -> Iterator[tuple[str, list[Any]]]:
    yield "export_ontology as CSV", ["export_ontology", SLUG, folder / "ontology.csv", "--as", "csv"]
    yield "library search", ["library", SLUG, "search", on.item_word]
    yield "download_person", ["download_person", SLUG, on.busy, "--out", folder / "person.zip"]
    yield "backup", ["backup", folder / "backup.zip"]


def file_commands(files: list[Path], person: str) -> Iterator[tuple[str, list[Any]]]:
    """On the hierarchy and the first file of events."""
    events = next(file for file in files if file.name.startswith("events"))
    items = ["--items", next(file for file in files if file.name == "items.csv")]
    yield "describe", ["describe", files[0]]
    yield "propagate for one person", ["propagate", files[0], events, *items, "--person", person]


def time_pages(name: str, site: Site, pages: dict[str, str]) -> Iterable[Figure]:
    """From navigation until the last answer that the page asks for has arrived and been painted."""
    if not pages:
        return
    command = [sys.executable, ROOT / "manage.py", "web", "--port", str(site.port)]
    with subprocess.Popen(command, env=site.environment) as web, sync_playwright() as playwright:
        try:
            # A browser with no profile on disk keeps no compiled scripts.
            window: Any = {"viewport": {"width": 1440, "height": 900}, "base_url": site.url}
            launch = playwright.chromium.launch_persistent_context
            page = launch("", executable_path=chromium(), **window).new_page()
            wait_until(lambda: _answers(page))
            site.sign_in(page)
            waiting: set[Any] = set()
            page.on("request", lambda request: waiting.add(request))
            page.on("requestfinished", lambda request: waiting.discard(request))
            page.on("requestfailed", lambda request: waiting.discard(request))
            for what, address in pages.items():
                first, _, again = (_until_usable(page, address, waiting) for _ in range(3))
                yield Figure(name, "browser", what, again, first)
        finally:
            web.terminate()


def _answers(page: Any) -> bool:
    try:
        return page.request.get("/healthz").status > 0
    except Exception:
        return False


def _until_usable(page: Any, address: str, waiting: set[Any]) -> float:
    page.goto("about:blank")
    waiting.clear()
    page.goto(address, timeout=300_000)
    last_busy = ready = time.perf_counter()
    usable = page.evaluate("performance.now()")
    while time.perf_counter() - last_busy < QUIET_SECONDS and time.perf_counter() - ready < 300:
        was_waiting, asked = bool(waiting), time.perf_counter()
        painted = page.evaluate("new Promise(done => requestAnimationFrame(() => done(performance.now())))")
        if was_waiting or waiting or time.perf_counter() - asked > 0.06:
            last_busy, usable = time.perf_counter(), painted
    return float(usable)
