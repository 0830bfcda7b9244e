"""docs/equations.md must name every equation and every equation function."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/equations.md").read_text(encoding="utf-8")
PURE_ALGEBRA = {22, 26, 27, 28, 29, 30}
FUNCTIONS = {
    f"{path.stem}.{name}": function
    for path in (ROOT / "kbcedu/equations").glob("[a-z]*.py")
    for name, function in vars(import_module(f"kbcedu.equations.{path.stem}")).items()
    if inspect.isfunction(function)
    and function.__module__.endswith(f"equations.{path.stem}")
    and name[0] != "_"
}


def rows(paper):
    section = PAGE.split(f"\n## {paper} (")[1].split("\n## ")[0]
    return re.findall(r"^\| (\d+) \| [^|]+ \| ([^|]+) \| \[\d+\]\(([^)]+)\) \|$", section, re.M)


@pytest.mark.parametrize(("paper", "count"), [("KBC", 31), ("KBCGS", 6)])
def test_each_equation_has_its_function_and_is_in_its_lesson(paper, count):
    assert [int(number) for number, _, _ in rows(paper)] == list(range(1, count + 1))
    for number, function, lesson in rows(paper):
        if paper == "KBC" and int(number) in PURE_ALGEBRA:
            assert "`" not in function
        else:
            assert f"({paper} Eq. {number})" in FUNCTIONS[function.strip("`")].__doc__
        text = (ROOT / "docs" / lesson).read_text(encoding="utf-8")
        spans = re.findall(r"tag\{(\d+)(?:-(\d+))?\}", text)
        assert any(int(first) <= int(number) <= int(last or first) for first, last in spans)


def test_page_names_exactly_the_functions_that_exist():
    assert set(re.findall(r"`((?!kbcedu)[a-z]+\.\w+)`", PAGE)) == set(FUNCTIONS)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_has_an_example(name):
    assert ">>>" in FUNCTIONS[name].__doc__
