"""What every layer uses: arrays, checks of arguments, limits, and the machine."""
