"""Annotated sentences, from files or other programs, in the form that training takes."""
