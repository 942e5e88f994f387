"""Scorable games: their data, their voting rule, their deal spaces, and the files that they are read from."""
