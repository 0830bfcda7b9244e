import inspect
import pkgutil
from importlib import import_module

import numpy as np
import pytest

from kbcedu import KBC, equations
from kbcedu.course.display import Listing, show
from kbcedu.equations import scad

EQUATIONS = [
    function
    for module in pkgutil.iter_modules(equations.__path__, "kbcedu.equations.")
    for name, function in inspect.getmembers(import_module(module.name), inspect.isfunction)
    if function.__module__ == module.name and not name.startswith("_")
]


@pytest.mark.parametrize("function", EQUATIONS, ids=lambda f: f"{f.__module__}.{f.__name__}")
def test_the_source_shown_is_the_code_that_runs(function):
    listing = Listing.from_function(function)
    compiled = compile(listing.source, "listing", "exec").co_consts
    code = next(c for c in compiled if inspect.iscode(c) and c.co_name != "__annotate__")
    assert (code.co_name, code.co_names) == (function.__name__, function.__code__.co_names)
    assert '"""' not in listing.source
    assert ">>>" not in listing.description and "math::" not in listing.description
    assert listing.description.count("$$") >= 2 * function.__doc__.count(".. math::")


def compute_shares(costs):
    r"""Twice 2*x*y, as `a*b` or :math:`c`.

    .. math:: a * b
        = c

    A remark.

    >>> 1
    1
    """
    return scad.power_shares(costs, 2)


def test_formulas_become_markdown_and_the_equation_that_does_the_work_follows():
    listing = Listing.from_function(compute_shares)
    assert listing.description == "Twice 2\\*x\\*y, as `a*b` or $c$.\n\n$$a * b = c$$\n\nA remark."
    assert listing.source.startswith(
        "def compute_shares(costs):\n    return scad.power_shares(costs, 2)\n\n"
        "# In kbcedu.equations.scad:\ndef power_shares("
    )


def test_outside_a_notebook_it_prints(capsys):
    show(scad.centers, KBC.fit)
    printed = capsys.readouterr().out
    assert "def centers(" in printed and "\ndef fit(" in printed and "<div" not in printed


@pytest.mark.parametrize("value", [np.exp, np.ones(2), "centers"])
def test_an_object_without_source_is_rejected(value):
    with pytest.raises(TypeError, match="written in Python"):
        show(value)
