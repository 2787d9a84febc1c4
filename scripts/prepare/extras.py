"""Which extras of setup.py a command needs."""

from __future__ import annotations

import os
import re
from pathlib import Path

FOR_TESTS = {"city", "dask", "dev", "embodied", "local", "serve"}
CALLS_FOR = {
    "local": r"(?<![\w.-])local:[\w./~]|\Aqa\nfinetune\b",
    "city": r"\Aworld\n(import-osm\b|generate\n(.*\n)*--city\b)",
    "embodied": r"\Aembodied\n(eval|score)\b",
    "serve": r"\Aserve\b",
    "dask": r"""\bengine["']?[\s=:]+["']?dask\b""",
    "video": r"(?m)^--video\b",
}


def called_for(arguments: list[str]) -> set[str]:
    """The extras that a command line, or a settings file that it names, calls for."""
    words = [part for word in arguments for part in re.split(r"(?<=^--config)=", word)]
    files = [words[i] for i in range(1, len(words)) if words[i - 1] == "--config"]
    text = "\n".join([*arguments, *map(settings_text, files)])
    return {extra for extra, pattern in CALLS_FOR.items() if re.search(pattern, text, re.IGNORECASE)}


def settings_text(name: str) -> str:
    """A file without its comments. What is wrong with it is for `industrynav` to say."""
    if not Path(name).is_file() or not os.access(name, os.R_OK):
        return ""
    text = Path(name).read_bytes().replace(b"\0", b"").decode("ascii", "ignore")  # Reads UTF-16 too.
    return re.sub(r"(?m)(^|\s)#.*", "", text)
