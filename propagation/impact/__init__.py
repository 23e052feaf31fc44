"""Where the ontology meets its use: the effect of an edit on profiles, usage, and the quality page."""
