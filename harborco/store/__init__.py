"""The run folder, which keeps all that happened: its format (`layout`), its one `writer` and its `reader`."""
