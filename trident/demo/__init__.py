"""A first minute without a key: a small repository, and scripted agents that take it through the real pipeline."""
