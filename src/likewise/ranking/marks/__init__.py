"""What marks make of the prior."""
