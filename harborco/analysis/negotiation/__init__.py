"""The frames of a run of negotiations. `metrics` turns them into results per cell."""

from harborco.analysis.negotiation.tables import parties, trials, turns

__all__ = ["parties", "trials", "turns"]
