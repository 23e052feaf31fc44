"""Running on several machines, and behind a proxy."""
