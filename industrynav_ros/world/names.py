"""The names of worlds and tasks, which become folder names in a run."""

import re
from typing import Annotated

from pydantic import AfterValidator

MAX_NAME_BYTES = 80


def _checked(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name) or len(name.encode()) > MAX_NAME_BYTES:
        raise ValueError(
            f"{name!r:.60} cannot name a folder. Use up to {MAX_NAME_BYTES} bytes of letters, digits, "
            "'_', '.' and '-', and start with neither of the last two."
        )
    return name


Name = Annotated[str, AfterValidator(_checked)]


def as_name(text: str) -> str:
    """The nearest name to any text that is not empty."""
    return re.sub(r"^\W|[^\w.-]", "_", text).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
