"""Compiled code. The sources are in cext/, and the stubs here describe them."""
