"""Turning a study file into a plan of trials, and playing that plan."""
