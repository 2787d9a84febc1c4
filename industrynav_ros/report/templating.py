"""The templates of every page. They escape HTML, so users' and models' text stays text."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from industrynav_ros.report.figures import counted


def page_templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "web")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(counted=counted)
    return templates
