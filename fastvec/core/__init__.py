"""What every other package builds on: arrays, argument checks, limits, threads and signals."""
