"""Saved contexts: checking, previewing and editing them, by API and page."""
