"""The protocols. Each is a subclass of `Talks`, which decides who moves, what they see and how the talks end."""
