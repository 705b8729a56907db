"""What exists only for the sake of programs written for gensim."""
