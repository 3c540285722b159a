"""Tables for people to read, each with a caption that says what it holds."""
