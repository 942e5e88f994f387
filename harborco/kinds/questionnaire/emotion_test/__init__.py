"""Situational tests of emotional understanding."""
