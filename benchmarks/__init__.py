"""Speed, as ratios of CPU time within one run. docs/benchmarks.md has the method and the figures."""
