"""A user's Python file, read without running it: its syntax tree, its local imports and their hash."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from topotrial.errors import UserError
from topotrial.files import digest

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def parse(path: Path) -> ast.Module:
    """The syntax tree of a file, without docstrings. It is shared between callers."""
    try:
        return _parse(path.read_bytes())
    except OSError as error:
        raise UserError(
            f"{path}: {error.strerror}. Give the path from the YAML file that names it."
        ) from None
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno or 1}: {error.msg}.") from None


def local_imports(path: Path) -> dict[str, Path]:
    """The files in or below the folder of ``path`` that it imports, directly or not, by module name."""
    found: dict[str, Path] = {}
    waiting = [path]
    while waiting:
        file = waiting.pop()
        for level, parts in _imports(parse(file)):
            stem = (file.parents[level - 1] if 0 < level <= len(file.parents) else path.parent).joinpath(
                *parts
            )
            if not stem.is_relative_to(path.parent):
                continue
            name = ".".join(stem.relative_to(path.parent).parts)
            for candidate in (stem / "__init__.py", stem.with_suffix(".py")):
                if name not in found and candidate != path and candidate.is_file():
                    found[name] = candidate
                    waiting.append(candidate)
    return found


def source_hash(path: Path) -> str:
    """A hash of a file and its local imports. Comments, docstrings, layout and location do not count."""
    files = {"": path, **local_imports(path)}
    return digest({name: _code(parse(file)) for name, file in files.items()})


@cache
def _parse(text: bytes) -> ast.Module:
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) is not None:
            del node.body[0]
    return tree


_code = cache(ast.unparse)


@cache
def _imports(tree: ast.Module) -> list[tuple[int, tuple[str, ...]]]:
    """Every module that the imports may load, packages on the way included, with its leading dots."""
    return [(level, parts[: end + 1]) for level, parts in _imported_names(tree) for end in range(len(parts))]


def _imported_names(tree: ast.Module) -> Iterator[tuple[int, tuple[str, ...]]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, tuple(alias.name.split("."))) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            yield from ((node.level, (*package, alias.name)) for alias in node.names)
