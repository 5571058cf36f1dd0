"""Joins a page's ES modules into one script, so that the page is one file and needs no Node.

The modules use named imports from relative paths, and export only constants, functions and
classes. Each keeps a scope of its own. A style sheet comes with the module of its name.
"""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files
from importlib.resources.abc import Traversable

_IMPORT = re.compile(r'^import (\{[\w\s,]*\}) from "(\.[\w./]+\.js)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|function|async function) (\w+))", re.MULTILINE)
_LEFT_OVER = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)
_MODULES = files("propaganda_detection") / "web"


@dataclass(frozen=True)
class Joined:
    """All that an entry module needs, each part after those that it imports."""

    script: str
    style: str


@cache
def join(entry: str, root: Traversable = _MODULES) -> Joined:
    """`entry` is a path under `root`."""
    sources, imports, waiting = {}, {}, [entry]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name] = (root / name).read_text(encoding="utf-8")
            imports[name] = [_resolved(path, name) for _, path in _IMPORT.findall(sources[name])]
            waiting += imports[name]
    order = list(TopologicalSorter(imports).static_order())
    variables = {name: f"$module{number}" for number, name in enumerate(order)}
    sheets = (root / f"{name.removesuffix('.js')}.css" for name in order)
    return Joined(
        "".join(_scoped(name, sources[name], variables) for name in order),
        "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets if sheet.is_file()),
    )


def _resolved(path: str, importer: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))


def _scoped(name: str, source: str, variables: Mapping[str, str]) -> str:
    body = _IMPORT.sub(lambda m: f"const {m[1]} = {variables[_resolved(m[2], name)]};", source)
    exports, body = ", ".join(_EXPORT.findall(body)), _EXPORT.sub("", body)
    if statement := _LEFT_OVER.search(body):
        raise ValueError(f"{name} cannot be joined: {statement[0]}")
    return (
        f"// {name}\nconst {variables[name]} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"
    )
