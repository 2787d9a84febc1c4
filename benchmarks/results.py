"""How a benchmark prints its figures."""

import json
from typing import Any


def show(figures: dict[str, Any], targets: dict[str, bool], as_json: bool) -> None:
    """`targets` says of each target whether it was met."""
    figures = {
        name: round(value, 2) if isinstance(value, float) else value for name, value in figures.items()
    }
    figures["missed"] = [target for target, met in targets.items() if not met]
    print(json.dumps(figures, indent=2) if as_json else "\n".join(f"{k:34} {v}" for k, v in figures.items()))
