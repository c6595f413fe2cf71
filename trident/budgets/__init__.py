"""What was spent, what is reserved for the calls at work, and what a run is likely to cost."""
