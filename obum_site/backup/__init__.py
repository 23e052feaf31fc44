"""The whole installation in one archive, and back into either database."""

from obum_site.backup.restoring import restore
from obum_site.backup.saving import back_up

__all__ = ["back_up", "restore"]
