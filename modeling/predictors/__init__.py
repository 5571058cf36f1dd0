"""The encoders and heads at inference: token ids go in, and plain arrays come out."""
