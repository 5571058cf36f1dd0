"""The ways to run the encoders' layers at inference."""
