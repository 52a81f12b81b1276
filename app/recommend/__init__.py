"""Personal recommendations. Functions on arrays only."""
