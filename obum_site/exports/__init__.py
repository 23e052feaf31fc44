"""The admin's exports: `tables` gives rows, `jobs` writes them to a file, and `keeping` deletes files."""
