"""What obstrace raises. A path that cannot be read is Python's own `OSError`, such as `FileNotFoundError`."""


class ObsError(Exception):
    """obs could give no answer."""


class NoTracesError(ObsError, ValueError):
    """Nothing in the input is a trace."""


class NoSuchPromptError(ObsError, LookupError):
    """No prompt matches the id or the filters."""


class AmbiguousPromptError(ObsError, LookupError):
    """Several prompts start with the id."""


class InvalidInputError(ObsError, ValueError):
    """An argument, a settings file or an expectation file is wrong."""


class DivergenceError(AssertionError):
    """A run failed `assert_no_divergence`."""


class SkippedDataWarning(UserWarning):
    """A record or a file could not be read. The rest was."""
