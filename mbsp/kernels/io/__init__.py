"""Output formats, and the views of a Doc."""
