"""Finding picture files, and turning them into upright sRGB pixels."""
