"""The chain-of-emotion architecture, for any model agent."""
