"""Training on several machines, over MPI."""
