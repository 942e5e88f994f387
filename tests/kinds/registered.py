"""Tests that go through all kinds of study take only those that are registered, so that a kind can be deleted."""

from harborco.files.data import builtin_studies
from harborco.kinds.registry import KINDS, PROCEDURES
from harborco.studies.study import load_study


def is_registered(study):
    """Whether every kind that a study names is registered."""
    outline = load_study(study, {}, PROCEDURES).outline
    return all(grid.kind in KINDS for grid in (outline, *outline.grids))


def registered(studies):
    return [study for study in studies if is_registered(study)]


BUILT_IN_STUDIES = registered(builtin_studies())
