"""The Lab: evaluations and sweeps as stored runs, with their jobs, pages and API."""
