"""Work on an ontology as a whole: export, new releases, reasoning and structural checks."""
