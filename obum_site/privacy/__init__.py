"""Downloading and erasing all that is held about a person."""
