"""The chain-of-emotion architecture, in which a model agent describes its feelings before each reply."""
