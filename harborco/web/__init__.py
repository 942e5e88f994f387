"""People play in a browser. They are one more source of journalled answers, so a restart replays and loses nothing."""
