"""The one rule that chooses which label of a concept is shown."""

from collections.abc import Mapping

from .records import ConceptRecord


def local_name(concept_id: str) -> str:
    """The last part of an IRI or URN. Any other id is its own local name."""
    if "://" in concept_id:
        separators = "#/"
    elif concept_id[:4].lower() == "urn:":
        separators = "#/:"
    else:
        return concept_id
    trimmed = concept_id.rstrip(separators)
    return trimmed[max(map(trimmed.rfind, separators)) + 1 :] or concept_id


def pick_text(texts: Mapping[str, str], language: str, default_language: str) -> str:
    """The text in the chosen language, its base language, the default, untagged or any; else ""."""
    if len(texts) == 1:
        return next(iter(texts.values()))
    by_tag = {tag.lower(): text for tag, text in sorted(texts.items()) if text}
    for wanted in (language.lower(), default_language.lower()):
        if wanted and (text := _in_language(by_tag, wanted)):
            return text
    return by_tag.get("") or next(iter(by_tag.values()), "")


def display_label(record: ConceptRecord, language: str = "", default_language: str = "") -> str:
    """The label by `pick_text`, or the local name of a concept that has none."""
    return pick_text(record.labels, language, default_language) or local_name(record.id)


def _in_language(by_tag: Mapping[str, str], language: str) -> str:
    """For pt-br: that tag, then pt, then another region of pt."""
    base = language.partition("-")[0]
    regional = (text for tag, text in by_tag.items() if tag.startswith(base + "-"))
    return by_tag.get(language) or by_tag.get(base) or next(regional, "")
