"""The JSON API and the page of `mbsp serve`. It needs the `server` extra."""
