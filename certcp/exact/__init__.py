"""Numbers that compare exactly, sets of them, and the arithmetic behind both."""
