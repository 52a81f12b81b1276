"""The Celery app, and the stages of the jobs that it runs."""
