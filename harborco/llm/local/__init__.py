"""Finds the weights of `local:` models, and serves them with llama.cpp on this machine."""
