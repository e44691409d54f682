"""Files to arrays. Everything is validated here, once; later stages trust what they get."""
