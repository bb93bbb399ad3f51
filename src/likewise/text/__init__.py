"""Words to the terms and keys by which descriptions and earlier searches are found."""
