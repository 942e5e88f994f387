"""What every kind of trial stands on: its contract with the runner, and its way to get answers."""
