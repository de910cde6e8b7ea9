"""The terminal: results go to standard output, and progress and errors to standard error."""

from rich.console import Console

# Markup is off because file, column and class names are users' text.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def printable(text: object) -> str:
    """Spell out control characters, so that text from a file cannot drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))
