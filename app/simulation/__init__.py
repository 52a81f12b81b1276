"""A simulated city whose truth is known: for the demo, the tests and the benchmarks."""

from app.simulation.city import City, simulate

__all__ = ["City", "simulate"]
