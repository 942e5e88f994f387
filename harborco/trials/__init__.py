"""What every kind of trial builds on: its contract with the runner, and its way of getting answers."""
