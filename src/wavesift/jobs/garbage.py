"""Garbage collection in the processes that wavesift starts. A user's own is left alone."""

import gc


def collect_rarely() -> None:
    """Importing the numerical libraries otherwise sets off collections for a fifth of a second."""
    gc.set_threshold(200_000)
