"""Files: safe writing, models, lessons, documents and tables."""
