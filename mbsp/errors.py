"""The errors that mbsp raises on purpose. Each message names the place, the cause and the fix."""


class MbspError(Exception):
    """Base class; the command line prints these without a traceback."""


class InputError(MbspError, ValueError):
    """A text, corpus or instance file cannot be read."""


class ModelError(MbspError, ValueError):
    """A model file is missing, damaged or of an unknown version."""


class SettingsError(MbspError, ValueError):
    """Options or stages that are invalid, or do not fit together."""
