"""Text from anyone, made safe to print."""


def one_line(text: str) -> str:
    """With a space for each line break, and for each character that could steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
