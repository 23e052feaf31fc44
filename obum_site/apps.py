from typing import Any

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "obum_site"

    def ready(self) -> None:
        import obum_site.celery  # noqa: F401  (makes it the application that shared tasks use)
        from studies.signals import erasing_respondents

        erasing_respondents.connect(_follow_withdrawal)


def _follow_withdrawal(signal: Any, sender: Any, **arguments: Any) -> None:
    from obum_site.privacy.erasing import follow_withdrawal  # not at start-up: it brings the engine

    follow_withdrawal(**arguments)
