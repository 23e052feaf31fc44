"""Every route in the URL configuration, and an address for each that names things which exist."""

import re
from typing import NamedTuple
from urllib.parse import quote, urlencode

from django.contrib.contenttypes.models import ContentType
from django.urls import URLResolver, get_resolver

from core.models import Grant, Token
from propagation.models import Person
from recommender.recommending.subscriptions import unsubscribe_path

PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")
API = "/api/v1/ontologies/{slug}/"


class Route(NamedTuple):
    path: str  # such as /o/{slug}/contexts/{context_id}/
    view: object

    @property
    def parameters(self):
        return re.findall(r"{(\w+)}", self.path)

    @property
    def handlers(self):
        """The methods of a REST view, or None for a page."""
        view = getattr(self.view, "cls", None)
        methods = "get", "post", "put", "patch", "delete"
        return view and [name.upper() for name in methods if hasattr(view, name)]

    def address(self, made, **others):
        values = {name: others.get(name) or self._value(name, made) for name in self.parameters}
        return self.path.format(**{name: quote(str(value), safe=":") for name, value in values.items()})

    def _value(self, name, made):
        if self.path.startswith("/admin/"):
            return self._admins_value(name, made)
        for (parameter, within), value in _values(made).items():
            if parameter == name and within in self.path:
                return value() if callable(value) else value
        raise AssertionError(f"Say in tests/routes/addresses.py what {{{name}}} is in {self.path}")

    def _admins_value(self, name, made):
        if "{content_type_id}" in self.path:
            return ContentType.objects.get(model="run").pk if name != "object_id" else made.ids["run"]
        if name in ("object_id", "id"):
            app, model = self.path.split("/")[2:4]
            first = ContentType.objects.get_by_natural_key(app, model).model_class().objects.first()
            return first.pk if first else 1
        return "core" if name == "app_label" else "nowhere"


def _values(made):
    """By parameter and by a part of the path. The first that fits is taken."""
    ids, jobs, person = (
        made.ids,
        made.jobs,
        Person.objects.filter(ontology__slug=made.slug, ident=made.person),
    )
    return {
        ("slug", ""): made.slug,
        ("context_id", ""): ids["context"],
        ("import_id", ""): ids["import"],
        ("batch_id", "/preview/"): ids["staged"],
        ("batch_id", "/discard/"): ids["staged"],
        ("batch_id", ""): ids["import"],
        ("release", ""): ids["release"],
        ("number", "/revisions/"): ids["revision"],
        ("item_pk", ""): ids["item"],
        ("item_id", ""): ids["item"],
        ("proposal_id", ""): ids["proposal"],
        ("source_id", ""): ids["source"],
        ("export_id", ""): ids["export"],
        ("job_id", "/experiments/"): jobs["coldstart_experiment"],
        ("job_id", ""): jobs["feedback"],
        ("job", "/papers/"): jobs["participants_paper"],
        ("run_id", "/adopt/"): ids["sweep"],
        ("run_id", ""): ids["run"],
        ("pk", "/questionnaires/"): ids["questionnaire"],
        ("pk", "/trials/"): ids["trial"],
        ("person", "/respondents/"): made.respondent,
        ("me", ""): ids["invitation"],
        ("bar", ""): ids["bar"],
        ("grant_id", ""): lambda: Grant.objects.filter(ontology__slug=made.slug).earliest("pk").pk,
        ("token_id", ""): lambda: Token.objects.earliest("pk").pk,
        ("token", "/join/"): made.links["join"].split("/")[2],
        ("token", "/go/"): made.links["go"].split("/")[2],
        ("token", "/q/"): made.links["questionnaire"].split("/")[2],
        ("token", "/my/mail/"): made.links["confirm"].split("/")[3],
        ("token", "/unsubscribe/"): lambda: unsubscribe_path(person.get()).split("/")[2],
    }


def routes(patterns=None, prefix="/"):
    """In the order in which they are tried, without those that an equal one hides."""
    found = {}
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + PARAMETER.sub(lambda name: f"{{{name[1] or name[2]}}}", str(pattern.pattern)).strip(
            "^$"
        )
        below = isinstance(pattern, URLResolver)
        for route in routes(pattern.url_patterns, path) if below else [Route(path, pattern.callback)]:
            found.setdefault(route.path, route)
    return list(found.values())


def real_values(made):
    """What a query or body may name, by the name of its field."""
    concept = dict.fromkeys(("concept", "parent", "selected", "focus", "topic", "to", "into"), made.concept)
    return concept | {
        "person": made.person,
        "item": made.item,
        "cohort": made.cohort,
        "context": made.context,
        "run": [made.ids["run"], made.ids["sweep"]],
        "release": made.ids["release"],
        "q": "r",
        "take": "leaves",
    }


def placeholder_addresses():
    """An address for each route, whether or not it names anything."""
    return [re.sub(r"{\w+}", "1", route.path) for route in routes() if "{app_label}" not in route.path]


def pages(made):
    """An address for each route that may answer GET with a page, and more for those with several states."""
    real = real_values(made)
    person, concept = {"person": made.person}, {"concept": made.concept}
    explored = {"context": made.context, "selected": made.concept}
    states = {
        "explore/": [explored | person, {"cohort": made.cohort}],
        "editor/": [concept],
        "history/": [concept],
        "usage/": [concept],
        "distances/": [concept],
        "person/": [person],
        "privacy/": [person],
        "recommendations/": [person],
        "coldstart/": [person],
        "people/": [{"cohort": made.cohort, "context": made.context}],
        "data/": [{"job": made.jobs["feedback"]}],
        "library/": [{"q": "textarea", "topic": made.concept} | person, {"job": made.jobs["logs"]}],
        "lab/compare/": [{"run": real["run"]}],
        "search/": [{"q": "textarea"}],
    }
    for route in routes():
        if route.handlers is None and not route.path.startswith(("/join/", "/go/")):  # those only redirect
            yield (address := route.address(made))
            for query in states.get(re.split("{slug}/|{me}/", route.path)[-1], ()):
                yield f"{address}?{urlencode(query, doseq=True)}"
            if route.path.endswith("/runs/{run_id}/"):
                yield route.address(made, run_id=made.ids["sweep"])
