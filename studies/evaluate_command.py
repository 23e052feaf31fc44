"""Test models against held-out feedback, from a hierarchy and a feedback table."""
