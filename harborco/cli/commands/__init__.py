"""One file per command: parse, call, print. Heavy imports stay inside the functions, so that help is instant."""
