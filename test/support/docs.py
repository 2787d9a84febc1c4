"""The code that the manual shows, so that tests run exactly that."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def save_example(page, name, folder):
    """Write the Python block that starts with `# name` to a file of that name."""
    code = re.search(rf"```python\n# {re.escape(name)}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]
    (folder / name).write_text(code)
    return folder / name
