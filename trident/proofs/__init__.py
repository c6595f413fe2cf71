"""What makes a test a proof: the two trees that it runs on, and what its runner said. Plain Python, no models."""
