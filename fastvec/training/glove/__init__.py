"""Counting co-occurrences, and fitting vectors to them."""
