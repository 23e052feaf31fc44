from django.db import models


class Agreement(models.Model):
    """What every machine of this installation must have. There is one row, and it is no part of a backup."""

    key_digest = models.CharField(max_length=64)
    storage_mark = models.CharField(max_length=32)  # the content of a file in the storage

    def __str__(self) -> str:
        return self.storage_mark
