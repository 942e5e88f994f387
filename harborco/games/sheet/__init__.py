"""Reads games from score sheets, in the many layouts that teachers use."""
