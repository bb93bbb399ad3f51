"""Learn from the log: memory, clicks, and models that are tested before they are used."""
