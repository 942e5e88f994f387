"""Each kind's trials as the viewer and `harborco show` present them. Nothing here loads pandas."""
