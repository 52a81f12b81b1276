"""The active build in memory, and the queries on it."""
