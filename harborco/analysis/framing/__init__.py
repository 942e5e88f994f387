"""Decisions on vignettes: as frames, and what moves them, how far deciders agree, and how well they are predicted."""

from harborco.analysis.framing.decisions import KIND, Decisions, stories, trials, turns

__all__ = ["KIND", "Decisions", "stories", "trials", "turns"]
