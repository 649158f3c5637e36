"""How one target's findings are laid out as text."""

from collections.abc import Iterable, Mapping


def lay_out(target: str, verdict: str, facts: Mapping[str, str], notes: Iterable[str]) -> str:
    """Return the verdict, then the labelled figures and the notes beneath it."""
    rows = [f"  {name:<15}{value}" for name, value in facts.items()]
    return "\n".join([f"{target}: {verdict}", *rows, *(f"  {note}" for note in notes)])
