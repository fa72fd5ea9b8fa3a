"""How the bundled model is trained. Not part of the installed package."""
