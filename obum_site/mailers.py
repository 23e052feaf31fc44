"""EMAIL_URL as Django's MAILERS setting. django-environ gives only the settings that it replaced."""

from typing import Any

from environ import Env

TIMEOUT_SECONDS = 30
_SMTP_OPTIONS = {
    "host": "EMAIL_HOST",
    "port": "EMAIL_PORT",
    "username": "EMAIL_HOST_USER",
    "password": "EMAIL_HOST_PASSWORD",
    "use_tls": "EMAIL_USE_TLS",
    "use_ssl": "EMAIL_USE_SSL",
}


def mailers_for(url: str) -> dict[str, Any]:
    """Empty if no mail is to be sent."""
    if not url or url.startswith("dummymail:"):
        return {}
    given, options = Env.email_url_config(url), {}
    if url.startswith("smtp"):
        options = {"host": "localhost", "timeout": TIMEOUT_SECONDS}
        options |= {option: given[name] for option, name in _SMTP_OPTIONS.items() if given.get(name)}
    elif url.startswith("filemail:"):
        options = {"file_path": given["EMAIL_FILE_PATH"]}
    return {"default": {"BACKEND": given["EMAIL_BACKEND"], "OPTIONS": options}}
