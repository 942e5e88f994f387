"""Writing and checking the stories of a framing study."""
