"""Django and Celery settings. docs/operations.md lists the variables read here."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.utils.csp import CSP

from core import limits
from core.errors import InputError
from obum_site import installation
from obum_site.mailers import mailers_for

django_stubs_ext.monkeypatch()
env = environ.Env()

DATA_DIR = Path(env.str("OBUM_DATA_DIR", "") or installation.DEFAULT_DATA_DIR).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
if not os.access(installation.PACKAGE, os.W_OK):  # Numba would keep the compiled engine beside its source
    os.environ.setdefault("NUMBA_CACHE_DIR", str(DATA_DIR / "numba"))

SECRET_KEY = env.str("OBUM_SECRET_KEY", "") or installation.secret_key(DATA_DIR)
DEBUG = env.bool("OBUM_DEBUG", False)
TIME_ZONE = env.str("OBUM_TIME_ZONE", "UTC")
USE_I18N = False
SILENCED_SYSTEM_CHECKS = [
    "mail.W001",  # a site may send no mail
    "security.W021",  # only a domain's owner should ask browsers to preload it
]

# The address that people use. Links in mail start with it, and https makes TLS a must.
SITE_URL = env.str("OBUM_URL", "").rstrip("/")
_site = urlsplit(SITE_URL.lower())
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("OBUM_HOSTS", default=[])]
if SITE_URL:
    if _site.scheme not in ("http", "https") or not _site.hostname:
        raise InputError(f"OBUM_URL must look like https://obum.example.org, but is “{SITE_URL}”.")
    ALLOWED_HOSTS.append(f"[{_site.hostname}]" if ":" in _site.hostname else _site.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]
if _site.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _site.netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True

_proxies = env.str("OBUM_PROXIES", "") or "0"
if not _proxies.isdecimal():
    raise InputError(f"OBUM_PROXIES must be the number of proxies in front, such as 1, but is “{_proxies}”.")
PROXIES = int(_proxies)
PROXY_HEADER = env.str("OBUM_PROXY_HEADER", "") or "X-Forwarded-For"
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if PROXIES else None

INSTALLED_APPS = [
    "obum_site",
    "obum_site.deployment",
    "studies",
    "recommender",
    "propagation",
    "ontology_admin",
    "core",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "obum_site.deployment.proxy.ProxyMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "core.middleware.ProtectionMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "core.audit.ActorMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "obum_site.deployment.strangers.StrangersMiddleware",
    "core.middleware.InputErrorMiddleware",
]
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],
    "img-src": [CSP.SELF, "data:", "blob:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}
ROOT_URLCONF = "obum_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [installation.ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "core.templatetags.icons",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "obum_site.navigation.navigation",
            ],
        },
    }
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "obum.sqlite3"}
if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-131072; PRAGMA temp_store=MEMORY; "
        "PRAGMA secure_delete=ON; "
        # One batch of events fills the usual 1,000 pages. Checkpoints cost less when they are rarer.
        "PRAGMA wal_autocheckpoint=16000; PRAGMA journal_size_limit=134217728",
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
SESSION_COOKIE_NAME = "obum_session"
CSRF_COOKIE_NAME = "obum_csrf"

MAILERS = mailers_for(env.str("EMAIL_URL", ""))
DEFAULT_FROM_EMAIL = env.str("OBUM_MAIL_FROM", "") or f"OBUM <obum@{_site.hostname or 'localhost'}>"

MEDIA_ROOT = Path(env.str("OBUM_FILES_DIR", "") or DATA_DIR / "files").expanduser().resolve()
STORAGES = {
    "default": {"BACKEND": "core.storage.WholeFiles"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES
DATA_UPLOAD_MAX_NUMBER_FILES = limits.UPLOAD_FILES

_plotly = installation.plotly_folder(DATA_DIR)
STATICFILES_DIRS = [installation.ASSETS / "static", ("plotly", _plotly)]
STATIC_URL = f"/static/{installation.static_stamp(installation.ASSETS / 'static', _plotly)}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0 if DEBUG else 365 * 24 * 3600

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "core.tokens.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["core.tokens.SignedInWithinScope"],
    "DEFAULT_RENDERER_CLASSES": ["core.api.FastJSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,  # no answer to OPTIONS: the OpenAPI document describes the calls
    "DEFAULT_SCHEMA_CLASS": "core.schema.AutoSchema",
    "EXCEPTION_HANDLER": "core.api.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "OBUM API",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`, or call from a signed-in browser.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

REDIS_URL = env.str("REDIS_URL", "")
JOB_LEASE_SECONDS = env.float("OBUM_LEASE_SECONDS", 30)  # how long a silent worker keeps its job
QUEUE_FILE = DATA_DIR / "queue.sqlite3"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{QUEUE_FILE}"
# A request must never wait for a frozen Redis. The sweeper sends again what did not get through.
# So Redis need not track deliveries either, and a worker whose receipt it missed would take no more jobs.
REDIS_OPTIONS = {"socket_timeout": 2, "socket_connect_timeout": 2, "ack_emulation": False}
# Kombu leaves a failed connection to the garbage collector, so a limited pool would run dry on a full disk.
QUEUE_FILE_OPTIONS = {"max_overflow": -1}
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0} | (REDIS_OPTIONS if REDIS_URL else QUEUE_FILE_OPTIONS)
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_TIMEZONE = TIME_ZONE
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # affects none of ours; quiets a warning
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"outages": {"()": "core.health.outages.ShortenOutages"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["outages"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
