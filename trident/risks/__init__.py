"""What a diff shows to be risky. Plain Python with no models."""
