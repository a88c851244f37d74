"""The one kind of error that users see without a traceback."""


class UserError(Exception):
    """Something the user can mend. The message gives the cause, then what to do next."""
