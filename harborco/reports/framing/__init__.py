"""The tables, figures and findings of framing studies."""

from harborco.reports.framing.contents import sections, summary

__all__ = ["sections", "summary"]
