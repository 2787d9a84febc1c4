"""One line of `doctor`'s report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """`FAIL` keeps a run from working, and `warn` deserves a look. The text of both ends with the fix."""

    subject: str
    verdict: Literal["ok", "warn", "FAIL"]
    text: str
