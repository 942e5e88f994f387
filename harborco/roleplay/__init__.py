"""A model plays a character in a conversation with a script, another model or a person."""
