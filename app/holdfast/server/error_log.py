"""Logs what went wrong without repeating anyone's content."""

import logging
import traceback

log = logging.getLogger("holdfast.server")


def log_fault(during: str, error: BaseException) -> None:
    # An exception's own message may quote the values that caused it.
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s during %s\n%s", type(error).__name__, during, frames)
