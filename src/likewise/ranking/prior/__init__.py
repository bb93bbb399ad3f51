"""The chance that an image is wanted by the request alone, before any mark."""
