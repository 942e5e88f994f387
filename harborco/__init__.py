"""Harborco simulates multi-party negotiation between language models."""
