"""Telling the user how far a driver's clock is from this computer's."""

import logging
import time

log = logging.getLogger(__name__)

_UNITS = ((86400, "days"), (3600, "hours"), (60, "minutes"))
_WORTH_NAMING = 1.0
_CALENDAR = 1e9


def ahead_or_behind(offset: float) -> str:
    """As in "90.0 days behind", for a clock that is `offset` seconds ahead."""
    size, unit = next(((size, unit) for size, unit in _UNITS if abs(offset) >= 2 * size), (1, "s"))
    return f"{abs(offset) / size:.1f} {unit} {'ahead of' if offset > 0 else 'behind'}"


def tell_offset(device: str, offset: float) -> None:
    if time.time() + offset < _CALENDAR:
        log.info("The %s's stamps are no dates, and are taken for simulated time.", device)
    elif abs(offset) > _WORTH_NAMING:
        log.info(
            "The %s's clock is %s this computer's. That is allowed for.", device, ahead_or_behind(offset)
        )
