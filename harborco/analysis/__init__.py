"""Frames in, frames out. Nothing here calls a model."""
