"""The one error type that is meant for the user's eyes."""


class UserError(Exception):
    """A fault in what the user gave or asked for.

    The message is plain text that names the file or setting, the cause and the way out. The
    command line prints it and exits with status 2; the dashboard shows it in place.
    """
