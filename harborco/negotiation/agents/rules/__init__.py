"""Negotiators that are code, not models. They ignore prompts, and never imitate a reaction to one."""
