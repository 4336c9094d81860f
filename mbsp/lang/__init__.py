"""What the rules know of a language. It is data, and each model stores its own."""
