"""RDF in every syntax, and OWL as RDF."""
