"""Provisioning and running private PostGIS and Redis servers."""
