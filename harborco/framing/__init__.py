"""One 2x2 game under many stories: writing and checking the stories, and deciding on them."""
