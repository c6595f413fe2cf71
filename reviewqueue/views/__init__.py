"""The pages of the queue, of runs, and of the first minute."""
