"""One module for each file format. They know keys and arrays, and nothing of models."""
