"""From a study file to trials, and the runner that plays them."""
