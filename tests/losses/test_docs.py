import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def test_the_table_of_methods_follows_the_recipes():
    page = runpy.run_path(str(ROOT / "docs" / "generate_methods.py"))["page"]()
    assert read("docs/methods.md") == page, "Run: python docs/generate_methods.py"


@pytest.mark.parametrize("name", ["my_loss.py", "my_loss.yaml", "my_study.yaml"])
def test_the_guide_shows_the_shipped_example(name):
    assert read(f"losses/example/{name}") in read("docs/add-a-loss.md")


def test_the_library_page_runs():
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", read("docs/library.md"), re.DOTALL)), names)
    assert names["network"].weight.grad.any()
    assert names["parts"].keys() == {"skeaw", "bort"}
