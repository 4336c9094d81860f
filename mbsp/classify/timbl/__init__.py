"""TiMBL's flags, instance formats and outputs, on top of mbsp.learn."""
