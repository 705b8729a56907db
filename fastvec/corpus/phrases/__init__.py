"""Finding words that go together, such as new_york, and joining them."""
