"""Travel times, and the search and ranking of itineraries. Functions on arrays only."""
