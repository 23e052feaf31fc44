"""A mail whose link to unsubscribe stays readable.

Python folds a long header by encoding it, and mail programs then no longer find the link.
"""

from email import policy as policies
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from typing import Any

from django.core.mail import EmailMultiAlternatives


class _OnOneLine(UnstructuredHeader):
    def fold(self, *, policy: Any) -> str:
        return str(super().fold(policy=policy.clone(max_line_length=None)))  # type: ignore[misc]


class ListMail(EmailMultiAlternatives):
    def message(self, *, policy: Any = policies.default) -> Any:
        headers = HeaderRegistry()
        headers.map_to_type("list-unsubscribe", _OnOneLine)  # type: ignore[arg-type]
        return super().message(policy=policy.clone(header_factory=headers))
