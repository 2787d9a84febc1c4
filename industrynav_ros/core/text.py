"""Text from anyone, made safe to print and to store."""


def one_line(text: str) -> str:
    """With a space for each line break, and for each character that could steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def encodable(text: str) -> str:
    """With a question mark for half a surrogate pair, which JSON can spell and no file can hold."""
    return text.encode(errors="replace").decode()


_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
SMALL_NUMBERS = (*_UNITS.split(), "sixteen", "seventeen", "eighteen", "nineteen")
