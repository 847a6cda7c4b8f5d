"""Time the suite and the sweep, and write docs/benchmarks.md, its chart and the README's Speed section."""
