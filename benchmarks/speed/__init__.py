"""Time our kernels and losses beside their peers: ``python -m benchmarks.speed --help``."""
