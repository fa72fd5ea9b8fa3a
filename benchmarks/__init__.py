"""Commands that measure the product. Not part of the installed package."""
