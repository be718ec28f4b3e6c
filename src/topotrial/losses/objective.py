"""A recipe as one torch module: the weighted sum of its terms."""

import inspect
import re
from collections.abc import Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from topotrial.errors import UserError, suggest
from topotrial.files import digest
from topotrial.losses.loading import instantiate
from topotrial.losses.term import Batch, LabelMaps, Term
from topotrial.study.recipes import Recipe, read_recipe, recipe_files
from topotrial.study.signatures import resolve

_KEYWORDS = ("ignore", "maps", "progress", "class_counts")


class Objective(nn.Module):
    """The loss of a method: each of its terms that is on, times its weight.

    A term is on once ``progress`` has reached its ``start``, and always if ``progress`` is None. A term of
    weight 0 is never on. The arguments are those of :class:`~topotrial.losses.term.Batch`, and are checked
    once for all terms. Where the recipe's target is not the mask, the terms get them unchanged.

    Attributes
    ----------
    terms : dict
        Each term's module, by name.
    label_maps : dict
        The functions that make the maps which the terms need from an H×W boolean mask, by name.
    local_maps : set
        The names of the maps that must be made from each crop.
    map_versions : dict
        For each map, a string that changes when its code does.

    Examples
    --------
    >>> objective = build("ce_dice")
    >>> objective.parts(torch.zeros(1, 2, 2, 2), torch.tensor([[[0, 1], [0, 1]]]))
    {'ce': tensor(0.6931), 'dice': tensor(0.4000)}
    """

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        self.local_maps: set[str] = set()
        self.map_versions: dict[str, str] = {}
        # A list, because a ModuleDict refuses names such as "train" and "type".
        self.summands = nn.ModuleList()
        self._keywords: dict[str, list[str]] = {}
        for name, term in recipe.terms.items():
            identity = resolve(term, self._source(name))
            module = instantiate(term.loss, identity, self._source(name))
            self.summands.append(module)
            self._keywords[name] = _accepted_keywords(module, self._source(name))
            if term.weight:
                self._register_maps(name, module, identity)

    @property
    def terms(self) -> dict[str, nn.Module]:
        return dict(zip(self.recipe.terms, self.summands, strict=True))

    @property
    def label_maps(self) -> LabelMaps:
        used = (module for name, module in self.terms.items() if self.recipe.terms[name].weight)
        return {name: make for module in used for name, make in _label_maps(module).items()}

    def forward(
        self,
        logits: Tensor,
        target: Tensor,
        *,
        ignore: Tensor | None = None,
        maps: Mapping[str, Tensor] | None = None,
        progress: float | None = None,
        class_counts: tuple[int, int] | None = None,
    ) -> Tensor:
        """The scalar loss of N×2×H×W or N×1×H×W logits against an N×H×W mask."""
        parts = self.parts(
            logits, target, ignore=ignore, maps=maps, progress=progress, class_counts=class_counts
        )
        return reduce(torch.add, parts.values()) if parts else _zero(logits)

    def parts(
        self,
        logits: Tensor,
        target: Tensor,
        *,
        ignore: Tensor | None = None,
        maps: Mapping[str, Tensor] | None = None,
        progress: float | None = None,
        class_counts: tuple[int, int] | None = None,
    ) -> dict[str, Tensor]:
        """The weighted value of each term that is on, by name."""
        given: dict[str, Any] = dict(zip(_KEYWORDS, (ignore, maps, progress, class_counts), strict=True))
        batch = Batch(logits, target, **given) if self.recipe.target.kind == "mask" else None
        parts = {}
        for (name, term), module in zip(self.recipe.terms.items(), self.summands, strict=True):
            if not term.weight or (progress is not None and progress < term.start):
                continue
            if batch is None:
                if ignore is not None and "ignore" not in self._keywords[name]:
                    raise UserError(
                        f"{self._source(name)} cannot leave out ignored pixels. Give its forward an `ignore`"
                        " argument."
                    )
                value = self._call(name, module, logits, target, given)
            elif isinstance(module, Term) and type(module).forward is Term.forward:
                value = module.evaluate(batch)
            else:
                batch.provide(_label_maps(module))
                known = given | {"maps": batch.maps, "ignore": None if batch.keep is None else ~batch.keep}
                value = self._call(name, module, batch.logits, _laid_out(batch, term.labels), known)
            parts[name] = value if term.weight == 1 else term.weight * value
        return parts

    def _call(self, name: str, module: nn.Module, logits: Tensor, target: Tensor, given: dict) -> Tensor:
        """Call a module that we did not write, and check what it returns."""
        try:
            with torch.autocast(logits.device.type, enabled=False):
                value = module(logits, target, **{key: given[key] for key in self._keywords[name]})
        except Exception as error:
            error.add_note(
                f"{self._source(name)} was given logits of shape {tuple(logits.shape)} and a target of shape"
                f" {tuple(target.shape)}. The term's `labels` setting chooses the target's layout."
            )
            raise
        if not isinstance(value, Tensor) or value.numel() != 1:
            found = (
                f"shape {tuple(value.shape)}" if isinstance(value, Tensor) else f"a {type(value).__name__}"
            )
            raise UserError(
                f"{self._source(name)} returned {found}. Return one scalar tensor, such as `values.mean()`."
            )
        if value.requires_grad or not (logits.requires_grad and torch.is_grad_enabled()):
            return value.reshape(())
        if value.item() == 0:  # A common way to say that a batch has nothing to teach.
            return _zero(logits)
        raise UserError(
            f"{self._source(name)} has no gradient, so it would teach nothing. Compute it from the logits"
            " in torch: a threshold, argmax, detach or NumPy cuts the gradient off."
        )

    def _register_maps(self, term: str, module: nn.Module, identity: dict[str, Any]) -> None:
        # Built-in terms share their maps. Others may have left an option out of a map's name.
        own = {key: identity.get(key) for key in ("class", "source", "distribution", "options")}
        for name, make in _label_maps(module).items():
            if not (isinstance(name, str) and re.fullmatch(r"[\w.-]+", name, re.ASCII) and callable(make)):
                raise UserError(
                    f"{self._source(term)}: label_maps has the entry {name!r}. Use names of letters, digits"
                    " and _ . - for functions of one mask."
                )
            version = _library_code() if "version" in identity else digest([_library_code(), own])
            if self.map_versions.setdefault(name, version) != version:
                raise UserError(f"{self._source(term)}: another term has a map named {name!r}. Rename one.")
            if getattr(module, "local_maps", False):
                self.local_maps.add(name)

    def _source(self, term: str) -> str:
        return f"Term {term!r} of {self.recipe.title or 'the recipe'}"

    def __reduce__(self) -> tuple:
        # Building it again first imports the user's files, which the pickled terms refer to.
        return type(self), (self.recipe,), self.__getstate__()


def build(name: str | Path, changes: Mapping[str, Any] | None = None) -> Objective:
    """The loss of a recipe, as a torch module.

    Parameters
    ----------
    name
        One of :func:`names`, or the path of a recipe's YAML file.
    changes
        Settings to replace, as ``term.weight``, ``term.start`` or ``term.option``.

    Examples
    --------
    >>> loss = build("ce_dice", {"dice.weight": 0.5})
    >>> loss(torch.zeros(1, 2, 2, 2), torch.tensor([[[0, 1], [0, 1]]]))
    tensor(0.8931)
    """
    path = (
        Path(name).expanduser() if Path(name).suffix in (".yaml", ".yml") else recipe_files().get(str(name))
    )
    if path is None:
        raise UserError(f"There is no recipe {str(name)!r}. {suggest(str(name), names())}")
    return Objective(read_recipe(path).changed(changes or {}, name))


def names() -> list[str]:
    """The shipped recipes that learn a mask.

    >>> "cldice" in names()
    True
    """
    return [name for name, path in recipe_files().items() if read_recipe(path).target.kind == "mask"]


def _label_maps(module: nn.Module) -> LabelMaps:
    return getattr(module, "label_maps", {})


def _accepted_keywords(module: nn.Module, source: str) -> list[str]:
    signature = inspect.signature(module.forward)
    keywords = [key for key in _KEYWORDS if key in signature.parameters]
    try:
        signature.bind("logits", "target", **dict.fromkeys(keywords))
        fits = type(module).forward is not nn.Module.forward
    except TypeError:
        fits = False
    if not fits:
        raise UserError(
            f"{source}: {type(module).__name__} needs forward(self, logits, target). Its other arguments must"
            f" have defaults, or be among {', '.join(_KEYWORDS)}."
        )
    return keywords


def _laid_out(batch: Batch, labels: str) -> Tensor:
    if labels == "index":
        return batch.truth.long()
    return batch.floats(
        torch.stack((~batch.truth, batch.truth), 1) if labels == "one_hot" else batch.truth[:, None]
    )


def _zero(logits: Tensor) -> Tensor:
    """A loss of 0 on which backward still works."""
    return logits[:0].float().sum()


@cache
def _library_code() -> str:
    """A hash of all code that a built-in map can run."""
    package = Path(__file__).parents[1]
    files = (
        file for part in ("losses", "targets", "topology") for file in sorted((package / part).glob("*.py"))
    )
    return digest([file.read_text(encoding="utf-8") for file in files])
