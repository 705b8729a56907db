"""What the Cython modules share, and the choice of an instruction set."""
