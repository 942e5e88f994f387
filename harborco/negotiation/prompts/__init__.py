"""What a model is told: the wording of each module, and how a view becomes a request."""
