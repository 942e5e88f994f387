"""The tables and findings of role-play."""

from harborco.reports.roleplay.contents import sections, summary

__all__ = ["sections", "summary"]
