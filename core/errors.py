"""Errors whose text is written for the user."""

import re


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the place and the cause.

    The API answers it with 400, a page shows it, a job fails with it, and a command exits with it.
    """

    def __str__(self) -> str:
        """It may quote the input, but PostgreSQL cannot store NUL, nor UTF-8 half a surrogate pair."""
        return re.sub("[\0\ud800-\udfff]", "\ufffd", super().__str__())


class ConflictError(InputError):
    """Somebody else changed the same thing first. The API answers 409."""
