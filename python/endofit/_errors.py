"""Exceptions and warnings, and the library's messages in Python's spelling."""

import keyword
import re

from . import _core


class EndofitError(ValueError):
    """The base of the package's errors."""

    __module__ = "endofit"


class DataError(EndofitError):
    """A fault in the data, or in a formula set against them."""

    __module__ = "endofit"


class UsageError(EndofitError):
    """A fault in an option's name, value or combination, or in a formula's syntax."""

    __module__ = "endofit"


class EndofitWarning(UserWarning):
    """Something to know before a fit is trusted. `code` names the kind, as in "separation"."""

    __module__ = "endofit"

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class ConvergenceWarning(EndofitWarning):
    """A fit whose status is not "converged". `code` is the status."""

    __module__ = "endofit"


def keyword_of(option: str) -> str:
    """The keyword argument for an option of the command line."""
    return option + "_" if keyword.iskeyword(option) else option.replace("-", "_")


_ARGUMENTS = {name: argument for name, _, _, argument, _, _ in _core.options()}
_MENTION = re.compile(r"(?<![\w'`-])--([a-z]+(?:-[a-z]+)*)( '| \d+| [a-z-]+(?:=\w+)?)?")


def _respell(mention: re.Match[str]) -> str:
    option, following = mention[1], mention[2] or ""
    if option not in _ARGUMENTS:
        return mention[0]
    name, word = keyword_of(option), following.strip()
    if word == "'" or word.isdigit():
        return f"{name}={word}"
    if "=" in word or word in (_ARGUMENTS[option] or "true").split("|"):
        return f"{name}='{word}'"
    return f"`{name}`{following}"


def in_python_terms(message: str) -> str:
    """Turns --as-written into `as_written`, and --vcov model into vcov='model'."""
    return _MENTION.sub(_respell, message)


def from_library(is_usage: bool, message: bytes) -> EndofitError:
    """The exception that the extension raises for a failed call."""
    text = in_python_terms(message.decode(errors="replace"))
    return UsageError(text) if is_usage else DataError(text)
