"""The one exception that evalsheet raises on purpose."""


class EvalsheetError(Exception):
    """The job cannot be done. The message names the place, the cause and the remedy."""
