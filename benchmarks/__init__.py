"""Speed and quality measurements, beside the peers."""
