"""The templates of every page. They escape HTML, so users' and models' text stays text."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from industrynav_ros.harness.figures import counted


def page_templates(folder: Path) -> Environment:
    """Those in a product's folder, which may include the shared ones."""
    loader = FileSystemLoader([folder, Path(__file__).with_name("web")])
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(counted=counted)
    return templates
