"""Profile calls a second, each for another person: `python -m benchmarks.throughput`.

The site is `hp` of `python -m benchmarks`, served as by `./run`. The baseline call computes nothing.
The clients share the machine with the server, so they are one thread that does little. Needs Linux.
"""

import argparse
import asyncio
import itertools
import os
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.__main__ import fill
from benchmarks.sites import SITES, SLUG
from tests.running_site import Site, descendants

CLIENTS = 8
PEOPLE = 10_000
CALLS = f"/api/v1/ontologies/{SLUG}/"


def filled_site(name: str, folder: Path) -> Site:
    site, make = Site(folder / name), SITES[name]
    if not (site.folder / "filled").exists():
        list(fill(name, site, make(site.folder) if make else []))
        (site.folder / "filled").touch()
    return site


def processor_seconds(pid: int) -> float:
    """What a process and those below it have used so far."""
    stats = (Path(f"/proc/{one}/stat").read_text().rpartition(")")[2] for one in (pid, *descendants(pid)))
    return sum(int(ticks) for stat in stats for ticks in stat.split()[11:13]) / os.sysconf("SC_CLK_TCK")


async def _client(site: Site, paths: Iterator[str], until: float) -> list[float]:
    reader, writer = await asyncio.open_connection("127.0.0.1", site.port)
    headers = f"Host: localhost\r\nAuthorization: Bearer {site.token}\r\n\r\n"
    waits = []
    while (start := time.perf_counter()) < until:
        writer.write(f"GET {next(paths)} HTTP/1.1\r\n{headers}".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head.lower())[0]))
        assert head.startswith(b"HTTP/1.1 200"), body
        waits.append(time.perf_counter() - start)
    writer.close()
    return waits


async def load(site: Site, title: str, paths: Iterator[str], seconds: float) -> str:
    start, used = time.perf_counter(), processor_seconds(site.process.pid)
    each = await asyncio.gather(*(_client(site, paths, start + seconds) for _ in range(CLIENTS)))
    waits = 1000 * np.concatenate(each)
    rate = len(waits) / (time.perf_counter() - start)
    cost = 1000 * (processor_seconds(site.process.pid) - used) / len(waits)
    return f"{title:24}{rate:10.0f}{np.median(waits):10.1f}{np.percentile(waits, 95):10.1f}{cost:10.2f}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.throughput", description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the site here for the next run")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    profiles = (f"{CALLS}profile/?person=p{number % PEOPLE}" for number in itertools.count())
    with (
        tempfile.TemporaryDirectory() as scratch,
        filled_site("hp", options.keep or Path(scratch)).serving("--processes", "2") as site,
    ):
        site.settle(quiet=35)  # the scheduler looks for a due daily run every 30 seconds
        asyncio.run(load(site, "", profiles, 1))
        print(f"{f'{CLIENTS} clients':24}{'a second':>10}{'median ms':>10}{'95th ms':>10}{'CPU ms':>10}")
        for title, paths in {"baseline": itertools.repeat(CALLS), "profile": profiles}.items():
            print(asyncio.run(load(site, title, paths, options.seconds)), flush=True)


if __name__ == "__main__":
    main()
