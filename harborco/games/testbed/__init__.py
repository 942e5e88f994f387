"""Games in the folder format of Abdelnabi et al. (2024), known as the testbed."""
