"""One module for each step of a run. A step gets its results, or waits for them, and names an outcome."""
