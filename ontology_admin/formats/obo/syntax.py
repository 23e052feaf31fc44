"""OBO text as stanzas of lines. Values keep their spelling, so that what we do not model is written back."""

import re
from dataclasses import dataclass, field

from ..ids import is_iri

Line = tuple[str, str]  # a tag and its raw value; a comment line has the tag "!"

_TAG = re.compile(r"[\w-]+")
_STANZA = re.compile(r"\[\s*(\w+)\s*\]\s*(?:!.*)?")
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_COMMENT = re.compile(r"(?<!\\)\s!.*")
_MODIFIERS = re.compile(r'(?<!\\)(\{\s*[^\s={}]+\s*=(?:[^"{}\\]++|\\.|"(?:[^"\\]++|\\.)*+")*+\})\s*(?:!.*)?$')
_WORD = re.compile(r"\w+://\S+|(?:[^\s\\!{]++|\\.)++")
_AFTER_IDS = re.compile(r"(?<!\\)(?:\{|(?<!\S)!|!(?!\S))")
_ESCAPE = re.compile(r"\\(.)")
_UNESCAPED = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "W": " "}
_IN_QUOTES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t", "\f": "\\f"}
_IN_TEXT = _IN_QUOTES | {"!": "\\!", "{": "\\{", "}": "\\}"}
_IN_ID = _IN_TEXT | {" ": "\\ ", ",": "\\,", "[": "\\[", "]": "\\]"}
_QUOTE_TABLE, _TEXT_TABLE, _ID_TABLE = map(str.maketrans, (_IN_QUOTES, _IN_TEXT, _IN_ID))


@dataclass(slots=True)
class Stanza:
    kind: str
    id: str = ""
    lines: list[Line] = field(default_factory=list)  # all but the id


@dataclass(slots=True)
class OboFile:
    header: list[Line] = field(default_factory=list)
    stanzas: list[Stanza] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # the place and cause of each unusable line


def parse_obo(name: str, text: str) -> OboFile:
    """Reads every line that can be read, and notes the others."""
    parsed = OboFile()
    lines, stanza = parsed.header, None
    tags: set[str] = set()
    starts: list[int] = []
    for number, line in enumerate(
        text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1
    ):
        tag, colon, value = line.partition(":")
        if tag not in tags or not colon:
            line, tag = line.strip(), tag.strip().lower()
            if not line:
                continue
            if match := _STANZA.fullmatch(line):
                stanza = Stanza(match[1].capitalize())
                parsed.stanzas.append(stanza)
                starts.append(number)
                lines = stanza.lines
                continue
            if line.startswith("!"):
                lines.append(("!", line[1:]))
                continue
            if not (colon and _TAG.fullmatch(tag)):
                parsed.skipped.append(f"{name}, line {number}: “{line[:60]}” is not “tag: value”")
                continue
            tags.add(tag)
        if tag != "id" or stanza is None:
            lines.append((tag, value.strip()))
        elif stanza.id:  # the stanza's heading is missing or misspelt
            stanza = Stanza(stanza.kind, first_word(value))
            parsed.stanzas.append(stanza)
            starts.append(number)
            lines = stanza.lines
        else:
            stanza.id = first_word(value)
    for start, stanza in zip(starts, parsed.stanzas, strict=True):
        if not stanza.id:
            parsed.skipped.append(f"{name}, line {start}: this [{stanza.kind}] has no id")
    parsed.stanzas = [stanza for stanza in parsed.stanzas if stanza.id]
    return parsed


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _UNESCAPED.get(match[1], match[1]), text) if "\\" in text else text


def plain_text(value: str) -> str:
    """An unquoted value without its trailing modifiers and comment."""
    if "{" in value:
        value = _MODIFIERS.sub("", value)
    if "!" in value:
        value = _COMMENT.sub("", value)
    return unescape(value).strip()


def quoted_text(value: str) -> str:
    """The text of a definition or synonym, also where its quotes were forgotten."""
    match = _QUOTED.match(value)
    return unescape(match[1]).strip() if match else plain_text(value.lstrip('"').partition(" [")[0])


def first_word(value: str) -> str:
    match = _WORD.match(value.lstrip())
    return unescape(match[0]) if match else ""


def words(value: str) -> list[str]:
    """The ids in a value, up to its modifiers or comment."""
    return [unescape(word) for word in _WORD.findall(_AFTER_IDS.split(value, maxsplit=1)[0])]


def modifiers(value: str) -> str:
    """The trailing `{name=value}` of a value, or ""."""
    match = _MODIFIERS.search(value)
    return match[1] if match else ""


def quote(text: str) -> str:
    padding = " " if text.endswith("\\") else ""  # fastobo would take the closing quote for an escaped one
    return f'"{text.translate(_QUOTE_TABLE)}{padding}"'


def after_quote(value: str) -> str:
    """What follows the quoted text of a value: its scope, references and modifiers."""
    match = _QUOTED.match(value)
    return value[match.end() :] if match else " []"


def escape_text(text: str) -> str:
    return text.translate(_TEXT_TABLE)


def escape_id(concept_id: str) -> str:
    if "://" in concept_id and is_iri(concept_id):
        return concept_id
    escaped = concept_id.translate(_ID_TABLE).replace("://", ":\\//")
    prefix, colon, local = escaped.partition(":")
    if colon and not (prefix and local):
        return escaped.replace(":", "\\:")
    return prefix + colon + local.replace(":", "\\:")
