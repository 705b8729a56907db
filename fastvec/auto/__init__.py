"""Training with settings that are chosen for the user: by a rule, or by a search."""
