"""The tables, figures and findings of framing studies."""

from harborco.reports.framing.contents import sections, summary
from harborco.reports.framing.transcripts import transcripts

__all__ = ["sections", "summary", "transcripts"]
