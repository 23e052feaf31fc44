"""Whether the installation's parts work, and what to tell people when they do not."""
