"""A table in each format. All are written from its grid of plain text cells."""
