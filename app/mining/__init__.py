"""From fixes and visits to locations and their scores. Functions on arrays only."""
