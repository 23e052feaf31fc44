"""Errors whose text is written for the user."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the place and the cause.

    The API answers it with 400, a page shows it, a job fails with it, and a command exits with it.
    """


class ConflictError(InputError):
    """Somebody else changed the same thing first. The API answers 409."""
