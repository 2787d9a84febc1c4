"""Settings, JSON Lines, prompts and what models send back."""

import json
from collections.abc import Callable
from pathlib import Path

from industrynav_ros.core.json_files import append_line, read_lines
from industrynav_ros.models.backend import Reply
from industrynav_ros.models.completions import read_completion
from industrynav_ros.navigation.planners.prompt import check_prompt
from industrynav_ros.navigation.planners.replies import read_decision
from industrynav_ros.navigation.settings import Agent, load_settings

Read = Callable[[], object]


def settings(folder: Path, factor: int) -> Read:
    rows = "".join(f"  - {{id: acme/m{n}, extra_body: {{effort: low}}}}\n" for n in range(14 * factor))
    (path := folder / "settings.yaml").write_text(f"models:\n{rows}")
    return lambda: load_settings(path)


def journal(folder: Path, factor: int) -> Read:
    for step in range(70 * factor):
        append_line(folder / "calls.jsonl", {"step": step, "prompt": "word " * 400, "latency": 1.5})
    return lambda: read_lines(folder / "calls.jsonl")


def prompt(folder: Path, factor: int) -> Read:
    (path := folder / "prompt.j2").write_text(
        "{% for h in history %}{{ h.x | number }}{% endfor %}\n" * 10 * factor + "."
    )
    return lambda: check_prompt(Agent(prompt=str(path)))


def completion(folder: Path, factor: int) -> Read:
    parts = [{"type": kind, "text": str(n)} for n in range(200 * factor) for kind in ("thinking", "text")]
    body = json.dumps({"choices": [{"message": {"content": parts}}]}).encode()
    return lambda: read_completion(200, {}, body)


def reply(unit: str, start: str = "") -> Callable[[Path, int], Read]:
    return lambda _, factor: lambda: read_decision(Reply(start + unit * (4000 * factor // len(unit)) + "}"))


CASES = {
    "settings": settings,
    "call journal": journal,
    "prompt template": prompt,
    "reply in parts": completion,
    "reply of prose": reply("The aisle ahead is clear. "),
    "reply of drafts": reply('{"action": "stop"} or '),
    "reply of loose fields": reply(". action: stop", '{"action": "'),
    "reply of brackets": reply('{"a":['),
}
