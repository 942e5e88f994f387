"""Transcripts of the testbed (Abdelnabi et al., 2024) as a run."""
