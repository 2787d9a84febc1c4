"""Numbers as they are printed, alike in the page and in every export."""

from industrynav_ros.harness.intervals import Interval
from industrynav_ros.navigation.metrics import METRICS

MISSING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"


def figure(value: float | None, metric: str, signed: bool = False) -> str:
    if value is None:
        return MISSING
    places = _places(metric)
    rounded = round(value, places) + 0.0  # Adding zero turns -0.0 into 0.0.
    return f"{rounded:{'+' if signed and rounded else ''}.{places}f}".replace("-", MINUS)


def mean_of(found: Interval | None, metric: str, signed: bool = False) -> str:
    return figure(found.mean if found else None, metric, signed)


def ends_of(found: Interval | None, metric: str, signed: bool = False) -> str:
    if found is None or found.low is None:
        return ""
    return f"[{figure(found.low, metric, signed)}, {figure(found.high, metric, signed)}]"


def short_name(metric: str) -> str:
    """For the head of a column."""
    return METRICS[metric].title if metric == "contacts_person" else metric


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _places(metric: str) -> int:
    if metric.endswith("_tokens"):
        return 0
    unit = METRICS[metric].unit
    return 1 if unit == "%" or metric in ("AS", "path_length") else 3 if unit == "$" else 2
