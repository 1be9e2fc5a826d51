"""The errors that a user may see. Each message names the cause, and the remedy where there is one."""


class Refused(Exception):
    """Something could not be done, and nothing was lost."""


class Declined(Refused):
    """The user chose not to go on, so there is nothing to alarm them with."""


class FormatError(Refused):
    """A file cannot be understood."""

    def __init__(self, cause: str, line: int = 0, path: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.path = path

    def at(self, path: object) -> "FormatError":
        return FormatError(self.cause, self.line, str(path))

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part)
        return f"{place}: {self.cause}" if place else self.cause


def explain(error: BaseException) -> str:
    """One line for a person, whatever was raised."""
    if isinstance(error, Refused):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    else:
        text = f"{type(error).__name__}: {error}"
    return " ".join(part.strip() for part in text.split("\n") if part.strip())
