"""Reading what users write: text, YAML, sheets and templates."""
