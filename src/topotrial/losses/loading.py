"""Turn a term's name into a module: built in, from a user's file, or from an installed package."""

import importlib
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from torch import nn

from topotrial.errors import UserError, suggest
from topotrial.files import digest
from topotrial.study.signatures import built_in_terms
from topotrial.study.sources import local_imports

#: Modules that came from beside a user's file. Another user's file may have siblings of the same names.
_siblings: set[str] = set()
#: The folders of those modules, the latest first.
_folders: list[str] = []


def instantiate(loss: str, identity: dict[str, Any], source: str) -> nn.Module:
    """Import the class that ``loss`` names, and call it with the options in its resolved ``identity``."""
    package, _, name = identity["class"].rpartition(".")
    file = Path(loss.rpartition(":")[0]) if "source" in identity else None
    try:
        if file:
            module = _import_file(file, identity["source"])
        else:
            module = importlib.import_module(package or built_in_terms()[name].module)
    except Exception as error:
        raise UserError(
            f"{source}: importing {file or package or name} failed{_cause(error, file)}"
        ) from error

    kind = getattr(module, name, None)
    if kind is None:
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise UserError(f"{source}: {file or package} has no class {name!r}. {suggest(name, classes)}")
    if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
        raise UserError(
            f"{source}: {name} must be a subclass of torch.nn.Module, with forward(logits, target)."
        )
    try:
        term = kind(**identity["options"])
    except UserError as error:
        raise UserError(f"{source}: {error}") from None
    except Exception as error:
        options = ", ".join(f"{key}={value!r}" for key, value in identity["options"].items())
        raise UserError(f"{source}: {name}({options}) failed{_cause(error, file)}") from error
    if not hasattr(term, "training"):
        raise UserError(f"{source}: {name}.__init__ must call super().__init__().")
    return term


def _import_file(path: Path, source_hash: str) -> ModuleType:
    """Run a file as a module that can import its siblings, with or without a leading dot."""
    name = f"topotrial_loss_{digest([str(path), source_hash])}"
    if name in sys.modules:
        return sys.modules[name]
    folder = str(path.parent)
    siblings = {module for local in local_imports(path) for module in (local, local.partition(".")[0])}
    for stale in siblings & _siblings:
        sys.modules.pop(stale, None)
    _siblings.update(siblings - sys.modules.keys())
    importlib.invalidate_caches()

    module = sys.modules[name] = ModuleType(name)
    vars(module).update(__file__=str(path), __path__=[folder], __package__=name)
    sys.path.insert(0, folder)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        sys.path.remove(folder)
    if siblings and folder not in set(sys.path) - set(_folders):
        # Behind the libraries, the folder still serves imports inside functions but can shadow nothing.
        _folders[:] = dict.fromkeys([folder, *_folders])
        sys.path[:] = [entry for entry in sys.path if entry not in _folders] + _folders
    return module


def _cause(error: Exception, file: Path | None) -> str:
    """The error in one line, with the last place in the user's own code that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        frame for frame in frames if file and Path(frame.filename) in (file, *local_imports(file).values())
    ]
    place = f" at {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
    message = str(error).partition("\n")[0]
    return f"{place}: {type(error).__name__}: {message}"
