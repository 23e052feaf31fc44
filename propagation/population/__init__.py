"""What Celery computes for everyone in a context, and when."""
