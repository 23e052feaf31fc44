"""Which item a logged URL is, and which person a user name."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from core.errors import InputError
from core.tables import fold_header
from ontology_admin.models import Ontology
from propagation.models import Person
from recommender.documents.addresses import normal_address
from recommender.library.shelf import shelf_of

NAME_ATTRIBUTES = {"username", "login", "email"}


def site_host(site: str) -> str:
    host, slash, _ = normal_address(site).partition("/")
    if site.strip() and not (host and slash and " " not in host):
        raise InputError(f"“{site[:100]}” is not a site's address, such as https://example.org.")
    return host


class ItemMatcher:
    """A web server logs paths without its host. That is `site`, or else the host that fits most paths."""

    def __init__(self, ontology: Ontology, urls: Iterable[str], site: str = "") -> None:
        self.addresses = shelf_of(ontology).addresses
        self.told_by_query = {address.partition("?")[0] for address in self.addresses if "?" in address}
        self.site = site_host(site) or self._likeliest_host(urls)

    def _likeliest_host(self, urls: Iterable[str]) -> str:
        paths = {normal_address(url) for url in urls if url.startswith("/")}
        paths = (paths | {path.partition("?")[0] for path in paths}) - {"/"}
        places = (address.partition("/") for address in self.addresses)
        best = Counter(host for host, _, path in places if f"/{path}" in paths).most_common(2)
        if len(best) == 2 and best[0][1] == best[1][1]:
            raise InputError(
                f"The log's paths fit both {best[0][0]} and {best[1][0]}. Say which site it comes from."
            )
        return best[0][0] if best else ""

    def item_at(self, url: str) -> str | None:
        address = normal_address(f"http://{self.site}{url}" if url.startswith("/") and self.site else url)
        bare = address.partition("?")[0]
        if address not in self.addresses and not bare.endswith("/") and bare not in self.told_by_query:
            address = bare
        return self.addresses.get(address)


class PersonMatcher:
    """By id; or else, in any letter case and without a Windows domain, by id or a name attribute."""

    def __init__(self, ontology: Ontology, *, add_unknown: bool) -> None:
        people = dict(Person.objects.published(ontology.pk).values_list("ident", "attributes"))
        self.idents, self.add_unknown = set(people), add_unknown
        self.named: dict[str, set[str]] = defaultdict(set)
        for ident, attributes in people.items():
            names = [value for name, value in attributes.items() if fold_header(name) in NAME_ATTRIBUTES]
            for name in ident, *names:
                self.named[str(name).casefold()].add(ident)

    def people_named(self, user: str) -> set[str]:
        if user in self.idents:
            return {user}
        bare = user.rpartition("\\")[2].casefold()
        return (
            self.named.get(user.casefold()) or self.named.get(bare) or ({bare} if self.add_unknown else set())
        )
