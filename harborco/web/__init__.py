"""Lets people take part in a browser. Their answers are journalled like a model's, so a restart loses nothing."""
