"""Two ways to reach a site: Django's test client, and HTTP to a running `Site`."""

import http.client
import json
from contextlib import ExitStack, nullcontext
from http.cookies import SimpleCookie
from typing import NamedTuple
from urllib.parse import urlencode

from tests.running_site import PASSWORD, multipart, wait_until

CSRF_SECRET = "0" * 32


class Answer(NamedTuple):
    status: int
    headers: object
    content: bytes

    def json(self):
        return json.loads(self.content or "null")


class Browser:
    """One visitor, who keeps cookies and follows no redirect."""

    def ask(self, method, path, body=None, *, form=None, files=None, **query):
        """Sends `body` as JSON, or else `form` and `files` as a form."""
        content, kind = b"" if body is None else json.dumps(body).encode(), "application/json"
        if form is not None or files is not None:
            content, kind = multipart(form or {}, files or [])
        return self.send(method, path + (f"?{urlencode(query, doseq=True)}" if query else ""), content, kind)

    def expect(self, method, path, *body, **options):
        answer = self.ask(method, path, *body, **options)
        assert answer.status < 400, f"{method} {path}: {answer.status} {answer.content[:600].decode()}"
        return answer


class ClientBrowser(Browser):
    def __init__(self):
        from django.test import Client

        self.client = Client()

    def send(self, method, address, content, kind):
        response = self.client.generic(method, address, content, kind)
        return Answer(response.status_code, response.headers, response.getvalue())


class HttpBrowser(Browser):
    def __init__(self, port):
        self.port, self.cookies = port, SimpleCookie({"obum_csrf": CSRF_SECRET})

    def send(self, method, address, content, kind):
        headers = {
            "Content-Type": kind,
            "Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items()),
            "X-CSRFToken": self.cookies["obum_csrf"].value,
        }
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, address, content, headers)
            response = connection.getresponse()
            for cookie in response.headers.get_all("Set-Cookie", []):
                self.cookies.load(cookie)
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()


class InProcess:
    """Jobs run in this process when they are waited for. Mail goes to `django.core.mail.outbox`."""

    sends_mail = True

    def browser(self):
        return ClientBrowser()

    def admin(self):
        from django.contrib.auth.models import User

        browser = self.browser()
        user = User.objects.filter(username="admin").first()
        browser.client.force_login(user or User.objects.create_superuser("admin", password=PASSWORD))
        return browser

    def around(self):
        """What holds during each part of a step."""
        from django.conf import settings
        from django.db import connection
        from django.test import TestCase, override_settings

        stack = ExitStack()
        stack.enter_context(override_settings(SITE_URL=settings.SITE_URL or "http://testserver"))
        if connection.in_atomic_block:
            stack.enter_context(TestCase.captureOnCommitCallbacks(execute=True))
        return stack

    def wait(self, is_finished):
        from core.jobs import run_job
        from core.models import Job

        while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
            with self.around():
                run_job(job.pk)
        return is_finished()

    def call(self, function, *arguments):
        return function(*arguments)


class OnSite:
    """Jobs are left to the site's workers."""

    def __init__(self, site, seconds=180):
        self.site, self.seconds = site, seconds
        self.sends_mail = all(site.environment.get(name) for name in ("OBUM_URL", "EMAIL_URL"))

    def browser(self):
        return HttpBrowser(self.site.port)

    def admin(self):
        browser = self.browser()
        answer = browser.ask("POST", "/sign-in/", form={"username": "admin", "password": PASSWORD})
        assert answer.status == 302, answer
        return browser

    def around(self):
        return nullcontext()

    def wait(self, is_finished):
        return wait_until(is_finished, self.seconds)

    def call(self, function, *arguments):
        """Runs a function in a process with the site's settings."""
        code = f"from {function.__module__} import {function.__name__} as f; print(f(*{arguments!r}))"
        return int(self.site.command("shell", "--no-imports", "-c", code).split()[-1])
