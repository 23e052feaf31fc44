"""From what is stored to profiles: a `Setup` says how, and a `Group` says whose."""
