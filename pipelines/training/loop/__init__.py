"""What `Trainer` needs to train one member."""
