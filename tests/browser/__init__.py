"""The pages, driven in Chromium against a real API, worker and database."""
