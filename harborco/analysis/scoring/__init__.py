"""Negotiations scored in arrays. Frames are made from these, and a transcript needs no more, so no pandas is loaded."""
