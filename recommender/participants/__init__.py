"""Invitation links, and the pages on which people see and correct their own data."""
