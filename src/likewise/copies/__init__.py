"""The same photograph in other files. Vectors propose candidates, and pixels confirm them."""
