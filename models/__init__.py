"""The models that ship with mbsp."""
