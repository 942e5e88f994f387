"""Making, converting and tuning games."""
