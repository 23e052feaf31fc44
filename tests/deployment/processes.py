"""Starting the parts of an installation one by one."""

import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress

from tests.running_site import ROOT, wait_until

OBUM = [sys.executable, ROOT / "manage.py"]


@contextmanager
def running(command, log, **options):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return response.read()


def wait_for_health(url, process, log, seconds=120):
    def answers():
        assert process.poll() is None, log.read_text()
        with suppress(OSError):
            return fetch(url)

    wait_until(answers, seconds)


def refusal(environment, *arguments):
    """What a command that must not start says."""
    command = [*OBUM, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=90)
    assert done.returncode and "Traceback" not in done.stderr, done.stderr
    return done.stderr
