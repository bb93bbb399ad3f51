"""The images: their files, vectors, descriptions and fields."""
