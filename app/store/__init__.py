"""The tables in PostGIS, and all SQL."""
