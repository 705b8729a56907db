"""Measuring throughput, for `fastvec bench` and for benchmarks/."""
