"""The one error that users see."""


class ExcelnnError(Exception):
    """Something a user can mend. The message names the place and the remedy."""
