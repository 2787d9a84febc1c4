"""What a node that is started with `--json` prints for the command: one JSON object a line."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.harness.campaign import Progress
from industrynav_ros.harness.plan import Evaluation
from industrynav_ros.harness.summary import Summary
from industrynav_ros.ros.doctor import Diagnostic


def write_report(descriptor: int, news: object) -> None:
    """The command may have gone, and the node must still leave in order."""
    with suppress(OSError), open(os.dup(descriptor), "w") as file:  # noqa: PTH123
        print(json.dumps(_encoded(news)), file=file)


def read_report(line: bytes) -> object:
    match json.loads(line):
        case {"error": str(text), "is_input": bool(is_input)}:
            return (InputError if is_input else IndustryNavError)(text)
        case {"progress": [scored, unscored, total, running, spent]}:
            return Progress(scored, unscored, total, {(row, id_): n for row, id_, n in running}, spent)
        case {"folder": str(folder)}:
            return Path(folder)
        case {"out": str(out), "summary": summary}:
            return Evaluation(Path(out), _summary(summary))
        case other:
            return validate(Diagnostic, other, "A finding of doctor_node")


def _encoded(news: object) -> Any:
    match news:
        case IndustryNavError():
            return {"error": str(news), "is_input": isinstance(news, InputError)}
        case Progress():
            running = [[*key, steps] for key, steps in news.running.items()]
            return {"progress": [news.scored, news.unscored, news.total, running, news.spent]}
        case Path():
            return {"folder": str(news)}
        case Evaluation():
            return {"out": str(news.out), "summary": to_data(news.summary)}
    return to_data(news)


def _summary(data: dict[str, Any]) -> Summary:
    return validate(Summary, data | {"rows": [*map(_summary, data["rows"])]}, "The summary of episode_node")
