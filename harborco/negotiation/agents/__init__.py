"""Who can take a seat: a language model, a person, a rule-based negotiator or a user's own class."""
