"""Games from score sheets, as teachers keep them."""
