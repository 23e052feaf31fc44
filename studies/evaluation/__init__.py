"""Testing models against held-out feedback, on arrays and without Django."""
