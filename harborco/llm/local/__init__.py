"""`local:` models: finding their weights, and serving them with llama.cpp on this machine."""
