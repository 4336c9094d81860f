"""What flows through the cascade: strings, batches of columns, spans and annotated corpora."""
