"""The engine: sampling, the loops that run without the GIL, and the driver that all models share."""
