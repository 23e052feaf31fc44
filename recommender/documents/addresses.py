"""One spelling for each web address, DOI and arXiv id, so that they can be compared."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

DOI = re.compile(r"10\.\d{4,9}/[^\s\"]+")
ARXIV_PAGE = re.compile(r"/(?:abs|pdf|html|ps)/(.+?)(?:v\d+)?(?:\.pdf)?")
TRACKING = re.compile(r"utm_.*|fbclid|gclid|msclkid|mc_[ce]id|phpsessid|jsessionid", re.IGNORECASE)
FOLDER_PAGE = re.compile(r"/(?:index\.(?:html?|php))?$")


def doi_in(text: str) -> str:
    found = DOI.search(unquote(text))
    return found[0].rstrip(".,;").lower() if found else ""


@lru_cache(maxsize=250_000)  # a library's addresses are read again after each change to it
def normal_address(url: str) -> str:
    """`host/path?query`, `/path?query`, `doi:…` or `arxiv:…`. Empty for what is no address."""
    url = url.strip()
    if url[:4].lower() == "doi:" or DOI.match(url):
        return (doi := doi_in(url)) and f"doi:{doi}"
    if url[:6].lower() == "arxiv:":
        return re.sub(r"v\d+$", "", url.lower())
    try:
        parts = urlsplit(url if "://" in url[:10] or url.startswith("/") else f"//{url}")
        host, port = (parts.hostname or "").rstrip(".").removeprefix("www."), parts.port
    except ValueError:
        return ""
    if parts.scheme not in ("", "http", "https", "ftp") or not url:
        return ""
    path = unquote(parts.path)
    if host in ("doi.org", "dx.doi.org") and (doi := doi_in(parts.path)):
        return f"doi:{doi}"
    if host in ("arxiv.org", "export.arxiv.org") and (page := ARXIV_PAGE.fullmatch(path.rstrip("/"))):
        return f"arxiv:{page[1].lower()}"
    place = host if port in (None, 80, 443) else f"{host}:{port}"
    return f"{place}{FOLDER_PAGE.sub('', path) or '/'}{_query(parts.query)}"


def _query(query: str) -> str:
    pairs = parse_qsl(query, keep_blank_values=True) if query else []
    kept = sorted(pair for pair in pairs if not TRACKING.fullmatch(pair[0]))
    return f"?{urlencode(kept)}" if kept else ""


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))
