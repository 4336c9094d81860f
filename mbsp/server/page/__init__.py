"""The files that a browser loads: the page, and the description of the API."""
