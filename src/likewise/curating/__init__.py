"""Sort a collection into classes, measure how right a result is, and hand it to training."""
