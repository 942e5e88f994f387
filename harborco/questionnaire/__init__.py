"""Kinds of study in which a model answers a list of questions."""
