"""Making untrusted text safe to print and to store, and the words for small numbers."""


def one_line(text: str) -> str:
    """Replace each line break and control character with a space."""
    return "".join(character if character.isprintable() else " " for character in text)


def printable(text: str) -> str:
    """Replace each control character with a space, and keep the line breaks."""
    return "\n".join(map(one_line, text.split("\n")))


def encodable(text: str) -> str:
    """Replace each lone surrogate, which JSON can spell and UTF-8 cannot, with a question mark."""
    return text.encode(errors="replace").decode()


_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
SMALL_NUMBERS = (*_UNITS.split(), "sixteen", "seventeen", "eighteen", "nineteen")
