"""A page on this machine to look variants up and to score files. It needs the `web` extra."""
