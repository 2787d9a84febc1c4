"""A model's text, fitted into a picture."""

from collections.abc import Iterator

from PIL import ImageFont

from industrynav_ros.core.text import one_line

Font = ImageFont.ImageFont | ImageFont.FreeTypeFont


def fitted(text: str, font: Font, width: int, most_lines: int = 1) -> str:
    lines = list(_wrapped(one_line(text[: 300 * most_lines]), font, width))
    return "\n".join(lines[:most_lines]) + " ..." * (len(lines) > most_lines)


def _wrapped(text: str, font: Font, width: int) -> Iterator[str]:
    line = ""
    for word in text.split():
        if line and font.getlength(f"{line} {word} ...") > width:
            yield line
            line = ""
        line = f"{line} {word}".lstrip()
    yield line
