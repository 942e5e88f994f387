"""Reads games in the folder format of Abdelnabi et al. (2024), whose software is called the testbed here."""
