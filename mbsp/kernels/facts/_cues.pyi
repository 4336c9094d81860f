"""The words and phrases that bear on whether a clause holds, by the language profile."""
