"""What follows every write: deduce, admit the guesses, and make the result the current generation."""
