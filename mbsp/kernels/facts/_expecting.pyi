"""The link that word order alone suggests for each clause."""
