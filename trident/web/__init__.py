"""What every request passes through: the public address, the limits and the pool of threads."""
