"""A real installation in processes of its own, for tests and benchmarks."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSWORD = "a password for tests"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=180):
    """Polls, less often as time passes, until the condition gives something true, and returns that."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"still not so after {seconds} s"
        time.sleep(min(0.05 + waited / 20, 1))
    return value


def descendants(pid):
    children = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # the thread has just ended
            children += map(int, path.read_text().split())
    return [*children, *(below for child in children for below in descendants(child))]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def chromium():
    names = [os.environ.get("OBUM_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


class Site:
    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "serve.log"
        self.token = None
        self.environment = {
            **os.environ,
            "OBUM_DATA_DIR": str(self.folder / "data"),
            "OBUM_ADMIN_PASSWORD": PASSWORD,
            "DATABASE_URL": "",
            "REDIS_URL": "",
            **environment,
        }

    @contextmanager
    def serving(self, *options):
        command = [sys.executable, ROOT / "manage.py", "serve", "--port", str(self.port)]
        command += ["--processes", "1", *options]  # a second costs every test its start
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        try:
            wait_until(lambda: "is running" in self.log.read_text() or self.process.poll() is not None, 300)
            assert self.process.poll() is None, self.log.read_text()
            self.token = self.token or self.command("token", "admin").strip()
            yield self
        finally:
            self.process.terminate()
            self.process.wait(30)

    def command(self, *arguments):
        command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def call(self, method, path, body=None, *, fields=None, files=None):
        """An API call as admin, with a JSON body or a form. `files` are pairs of name and bytes."""
        content, kind = None if body is None else json.dumps(body).encode(), "application/json"
        if files is not None:
            content, kind = multipart(fields or {}, files)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": kind}
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", content, headers, method=method)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                return json.loads(response.read() or "null")
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{method} {path}: {error.code} {error.read().decode()[:500]}") from None

    def finish(self, started, seconds=120):
        """Waits for the job that a call started, and returns its result."""
        address = f"jobs/{started['job']}/"
        job = wait_until(lambda: (job := self.call("GET", address))["finished"] and job, seconds)
        assert job["state"] == "done", job["error"]
        return job["result"]

    def settle(self, quiet=8):
        """Waits until no job, automatic ones included, has been at work for some seconds."""
        idle_since = time.monotonic()
        while time.monotonic() - idle_since < quiet:
            if not all(job["finished"] for job in self.call("GET", "jobs/")):
                idle_since = time.monotonic()
            time.sleep(0.5)

    def add_ontology(self, name, content, slug=None):
        slug = slug or f"test-{uuid.uuid4().hex[:8]}"
        self.finish(self.call("POST", "ontologies/", fields={"slug": slug}, files=[(name, content)]))
        return slug

    def sign_in(self, page):
        page.goto(f"{self.url}/sign-in/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{self.url}/")


def multipart(fields, files):
    """The body and media type of a form. `files` are pairs of name and bytes."""
    boundary = uuid.uuid4().hex
    parts = [(f'name="{name}"', str(value).encode(errors="surrogatepass")) for name, value in fields.items()]
    parts += [(f'name="file"; filename={json.dumps(name, ensure_ascii=False)}', data) for name, data in files]
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + data + b"\r\n"
        for head, data in parts
    )
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"
