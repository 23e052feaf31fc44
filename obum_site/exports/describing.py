"""An export in words."""

import re

from obum_site.exports.formats import FORMATS
from obum_site.exports.tables import KINDS, Options
from obum_site.models import Export
from propagation.profiles.roster import EVERYONE


def file_name(export: Export) -> str:
    """Empty until there is a file."""
    return f"{file_stem(export)}.{FORMATS[export.format].extension}" if export.file else ""


def file_stem(export: Export) -> str:
    about = export.about
    return f"{about['ontology']}-{export.kind}-r{about['revision']}-v{about['feedback_version']}"


def choices(export: Export) -> list[str]:
    """The options that are worth a mention."""
    options, applies = Options(**export.options), KINDS[export.kind].options
    studies = (name for name in ("questionnaire", "run", "trial") if name in applies)
    words = [
        *(export.about.get("title") or f"{name} {getattr(options, name)}" for name in studies),
        options.cohort != EVERYONE and options.cohort.replace("=", ": ", 1),
        options.context and f"context {options.context}",
        options.branch and f"branch {options.branch}",
        "top" in applies and (f"top {options.top:,}" if options.top else "all concepts"),
        options.at and "as of " + re.sub(r"(?<=\d)T", " ", options.at),
        options.guesses and "with cold-start guesses",
        options.attributes and "with attributes",
    ]
    return [word for word in words if word]


def audit_text(export: Export) -> str:
    """The log outlives erasure, and a cohort's name may be a person's, so it holds nothing that was typed."""
    options, kind = Options(**export.options), KINDS[export.kind]
    whose = "" if options.cohort == EVERYONE else " of one cohort"
    names = (", with pseudonyms" if options.pseudonyms else ", with people's ids") if kind.is_personal else ""
    return f"{export}: {kind.title}{whose} as {FORMATS[export.format].title}{names}"
