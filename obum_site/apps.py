from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "obum_site"

    def ready(self) -> None:
        import obum_site.celery  # noqa: F401  (makes it the application that shared tasks use)
