"""Applications of the parser: question answering, ontology extraction and sentence compression."""
