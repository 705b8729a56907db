"""Paths, compression, decoding, and writing files without risk."""
