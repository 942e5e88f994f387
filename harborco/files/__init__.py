"""Reads the files that users write (text, YAML, sheets and templates), and writes files safely."""
