"""Check a term's class and options, and say what identifies it, without importing torch.

Built-in classes and a user's are read from their source, so a typo stops a study before any job starts.
"""

import ast
import json
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, TypeAdapter, ValidationError

from topotrial.errors import UserError, suggest
from topotrial.study.config import describe
from topotrial.study.recipes import Term
from topotrial.study.sources import parse, source_hash

_LOSSES = Path(__file__).resolve().parents[1] / "losses"
_TYPES = {"bool": bool, "int": int, "float": float, "str": str, "Literal": Literal}
_TYPE_SYNTAX = (ast.Constant, ast.Subscript, ast.Tuple, ast.BinOp, ast.BitOr, ast.Load)


@dataclass(frozen=True)
class Signature:
    """The keyword arguments of a class, as far as its source shows them."""

    annotations: dict[str, str | None] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    takes_others: bool = False


@dataclass(frozen=True)
class BuiltIn:
    module: str
    version: int
    signature: Signature


@cache
def built_in_terms() -> dict[str, BuiltIn]:
    """The classes in ``topotrial.losses`` that state a version, by name."""
    modules = {path.stem: _classes(parse(path)) for path in sorted(_LOSSES.glob("*.py"))}
    classes = {name: node for nodes in modules.values() for name, node in nodes.items()}
    return {
        name: BuiltIn(f"topotrial.losses.{module}", version, _signature(node, classes))
        for module, nodes in modules.items()
        for name, node in nodes.items()
        if (version := _version(node)) is not None
    }


def resolve(term: Term, source: Path | str) -> dict[str, Any]:
    """Validate a term, and return all that shapes its results, as JSON for a run's hash.

    Options come back coerced, with their defaults filled in. The code is identified by ``version`` for a
    built-in class, ``source`` for a class in a user's file, and ``distribution`` for an installed one.

    >>> resolve(Term(loss="FocalLoss", weight=2), "my.yaml")["options"]
    {'gamma': 2.0}
    """
    file, _, name = term.loss.removeprefix("topotrial.losses.").rpartition(":")
    code: dict[str, Any]
    try:
        if file:
            signature, code = _users_signature(Path(file), name), {"source": source_hash(Path(file))}
        elif "." in name:
            signature, code = Signature(takes_others=True), {"distribution": _distribution(name)}
        else:
            built_in = _built_in(name)
            signature, code = built_in.signature, {"version": built_in.version}
        options = _options(term.options, signature, name)
    except UserError as error:
        raise UserError(f"{source}: {error}") from None
    settings = {"weight": term.weight, "start": term.start, "labels": term.labels, "options": options}
    return {"class": name, **settings, **code}


def _built_in(name: str) -> BuiltIn:
    if name not in built_in_terms():
        hint = suggest(name.removesuffix("Loss") + "Loss", built_in_terms())
        raise UserError(
            f"{name!r} is not a built-in loss class. {hint} Name your own as 'my_file.py:MyLoss'."
        )
    return built_in_terms()[name]


def _users_signature(path: Path, name: str) -> Signature:
    tree = parse(path)
    classes = _classes(tree)
    if name in classes:
        return _signature(classes[name], classes)
    if _may_bind(tree, name):
        return Signature(takes_others=True)
    hint = suggest(name, classes) if classes else "Define it there as a torch.nn.Module."
    raise UserError(f"{path} has no class {name!r}. {hint}")


@cache
def _distribution(name: str) -> str:
    """The name and version of what installed a class."""
    package = name.partition(".")[0]
    try:
        return f"{package} {metadata.version(package)}"
    except (metadata.PackageNotFoundError, ValueError):
        # Slow, so kept for packages that are imported under another name than they are installed by.
        owners = metadata.packages_distributions().get(package)
    if not owners:
        raise UserError(
            f"{name!r} needs the package {package!r}, which is not installed. Install it, or name a class"
            " in a file of yours as 'my_file.py:MyLoss'."
        )
    return ", ".join(f"{owner} {metadata.version(owner)}" for owner in sorted(set(owners)))


def _options(given: dict[str, Any], signature: Signature, name: str) -> dict[str, Any]:
    options = dict(signature.defaults)
    for key, value in given.items():
        if key not in signature.annotations and not signature.takes_others:
            raise UserError(f"{name} has no option {key!r}. {suggest(key, signature.annotations)}")
        annotation = signature.annotations.get(key)
        # YAML reads `no` and `on` as booleans, which would otherwise pass for numbers.
        if isinstance(value, bool) and annotation in ("int", "float"):
            raise UserError(f"{name}'s option {key!r} should be a number, not {value!r}.")
        try:
            options[key] = _adapter(annotation).validate_python(value) if annotation else value
        except ValidationError as error:
            raise UserError(f"{name}'s option {key!r} {describe(error)}") from None
        if not _is_json(options[key]):
            raise UserError(f"{name}'s option {key!r} is {value!r}. Use finite numbers, text and lists.")
    if missing := [key for key in signature.required if key not in options]:
        raise UserError(f"{name} needs the option {missing[0]!r}. Add it under `options`.")
    return options


@cache
def _adapter(annotation: str) -> TypeAdapter:
    # `_annotation` lets through nothing but constants and the names in `_TYPES`.
    return TypeAdapter(eval(annotation, dict(_TYPES)), config=ConfigDict(allow_inf_nan=False))


def _is_json(value: Any) -> bool:
    try:
        json.dumps(value, allow_nan=False, sort_keys=True)
    except (TypeError, ValueError):
        return False
    return True


def _classes(tree: ast.Module) -> dict[str, ast.ClassDef]:
    return {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}


def _may_bind(tree: ast.Module, name: str) -> bool:
    """Whether an import, an assignment or a nested definition could give the file this name."""
    return any(
        (isinstance(node, ast.alias) and (node.asname or node.name) in (name, "*"))
        or (isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store))
        or (isinstance(node, ast.ClassDef) and node.name == name)
        for node in ast.walk(tree)
    )


def _version(node: ast.ClassDef) -> int | None:
    for statement in node.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id="version")], value=ast.Constant(value=int(version))):
                return version
    return None


def _signature(node: ast.ClassDef, classes: dict[str, ast.ClassDef]) -> Signature:
    for statement in node.body:
        if isinstance(statement, ast.FunctionDef) and statement.name == "__init__":
            return _arguments(statement.args)
    bases = [ast.unparse(base) for base in node.bases]
    if len(bases) == 1 and not node.decorator_list:
        if bases[0] in classes and bases[0] != node.name:
            return _signature(classes[bases[0]], classes)
        if bases[0] in ("Module", "nn.Module", "torch.nn.Module"):
            return Signature()
    return Signature(takes_others=True)


def _arguments(arguments: ast.arguments) -> Signature:
    positional = [*arguments.posonlyargs, *arguments.args]
    padding: list[ast.expr | None] = [None] * (len(positional) - len(arguments.defaults))
    written = [*padding, *arguments.defaults, *arguments.kw_defaults]
    annotations, defaults, required = {}, {}, []
    for argument, default in list(zip([*positional, *arguments.kwonlyargs], written, strict=True))[1:]:
        name = argument.arg
        if default is None:
            required.append(name)
        elif isinstance(default.operand if isinstance(default, ast.UnaryOp) else default, ast.Constant):
            defaults[name] = ast.literal_eval(default)
        annotations[name] = _annotation(argument.annotation, defaults.get(name))
        if type(defaults.get(name)) is int and annotations[name] == "float":
            defaults[name] = float(defaults[name])
    return Signature(annotations, defaults, tuple(required), takes_others=arguments.kwarg is not None)


def _annotation(node: ast.expr | None, default: Any) -> str | None:
    """An option's type, if it is plain enough to check. YAML reads 1e-3 as text, so floats matter most."""
    if node is None:
        return "float" if isinstance(default, float) else None
    plain = not isinstance(node, ast.Constant) and all(
        part.id in _TYPES if isinstance(part, ast.Name) else isinstance(part, _TYPE_SYNTAX)
        for part in ast.walk(node)
    )
    return ast.unparse(node) if plain else None
