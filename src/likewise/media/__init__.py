"""Picture files to upright sRGB pixels, their details and their thumbnails."""
