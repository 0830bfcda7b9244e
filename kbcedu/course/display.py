"""A function's formula, rendered, beside the source that runs."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# The two columns stand side by side where both fit, and otherwise one above the other.
TEMPLATE = """<div style="display:flex; flex-wrap:wrap; gap:0 2em; border-top:1px solid #aaa">
<div style="flex-grow:1; width:22em; min-width:min-content; padding:0.6em 0">

**`{name}`** · {description}

</div>
<div style="flex-grow:1; max-width:100%; padding:0.6em 0">

```python
{source}
```

</div>
</div>"""


def show(*functions: Callable[..., Any]) -> None:
    """Show each function's formula beside its source, as in ``show(kbc.centers)``."""
    from IPython.display import display

    display(*map(Listing.from_function, functions))


@dataclass(repr=False)
class Listing:
    """A function as `show` presents it: Markdown in a notebook, and plain text elsewhere."""

    name: str
    description: str
    source: str

    @classmethod
    def from_function(cls, function: Callable[..., Any]) -> Listing:
        function = inspect.unwrap(function)
        try:
            code = get_source(function)
        except TypeError, OSError:
            raise TypeError(
                f"show needs a function that is written in Python, such as kbc.centers without "
                f"brackets after it, but got a {type(function).__name__}."
            ) from None
        return cls(function.__qualname__, format_docstring(function), code)

    def _repr_markdown_(self) -> str:
        return TEMPLATE.format(**vars(self))

    def __repr__(self) -> str:
        return f"{self.description}\n\n{self.source}"


def format_docstring(function: Callable[..., Any]) -> str:
    """The docstring as Markdown, up to its examples or its list of parameters."""
    text = re.split(r"^>>> |^\w+\n-{3,}$", inspect.getdoc(function) or "", flags=re.M)[0]
    # Odd parts are formulas and code. Elsewhere, a * is a product and not emphasis.
    parts = re.split(r"(^\.\. math::.*(?:\n+ +.*)*|`+[^`]+`+|\$+[^$]+\$+)", text, flags=re.M)
    parts[::2] = [part.replace("*", r"\*") for part in parts[::2]]
    parts[1::2] = map(_convert_math_directive, parts[1::2])
    return re.sub(r":math:`([^`]+)`", r"$\1$", "".join(parts)).strip()


def _convert_math_directive(text: str) -> str:
    if not text.startswith(".. math::"):
        return text
    return "\n\n".join(
        f"$${' '.join(latex.split())}$$" for latex in text.removeprefix(".. math::").split("\n\n")
    )


def get_source(function: Callable[..., Any]) -> str:
    """The source without its docstring, followed by that of an equation it only delegates to."""
    lines = textwrap.dedent(inspect.getsource(function)).splitlines()
    definition = ast.parse("\n".join(lines)).body[0]
    if not isinstance(definition, ast.FunctionDef | ast.ClassDef):
        return "\n".join(lines)
    body = definition.body
    if ast.get_docstring(definition):
        docstring, *body = body
        del lines[docstring.lineno - 1 : docstring.end_lineno]
    match body:
        case [ast.Return(ast.Call(ast.Name() | ast.Attribute(ast.Name()) as name))]:
            first, _, attribute = ast.unparse(name).partition(".")
            callee: Any = getattr(function, "__globals__", {}).get(first)
            callee = getattr(callee, attribute, callee)
            if inspect.isfunction(callee) and callee.__module__.startswith("kbcedu.equations"):
                lines += ["", f"# In {callee.__module__}:", get_source(callee)]
    return "\n".join(lines)
