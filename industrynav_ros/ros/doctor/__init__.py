"""The checks that `doctor` makes on a robot's live graph. It only listens."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnostic:
    """One line of `doctor`'s report.

    `FAIL` keeps a run from working, and `warn` deserves a look. The text of both ends with the fix.
    """

    subject: str
    verdict: Literal["ok", "warn", "FAIL"]
    text: str
