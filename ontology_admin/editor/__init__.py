"""The pages and API calls with which curators browse and edit an ontology."""
