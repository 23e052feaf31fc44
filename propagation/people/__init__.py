"""People side by side, one person in detail, cohorts, and the distances within a branch."""
