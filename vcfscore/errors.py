"""The failures that reach a user as one line."""

from importlib.util import find_spec


class VcfscoreError(Exception):
    """Bad data or I/O. The message names the file, the place and the remedy."""

    exit_code = 1


class UsageError(VcfscoreError):
    """Options that cannot work as given."""

    exit_code = 2


def require_extra(extra: str, *modules: str) -> None:
    """Say what to install if a module of an optional extra is missing."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise VcfscoreError(
            f"this command needs {', '.join(missing)}: "
            f"run pip install '.[{extra}]' in a clone of vcfscore"
        )
