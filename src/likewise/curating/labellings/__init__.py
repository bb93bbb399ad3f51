"""Sort a collection into classes, and hand it to training."""
