"""A recipe: what a method learns, and the weighted loss terms it learns from."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from topotrial.errors import UserError, suggest
from topotrial.files import SHIPPED
from topotrial.study.config import Name, Settings, read_yaml, validate


class Term(Settings):
    """One summand of a method's loss."""

    loss: str = Field(
        description="A class: `SkeawLoss` (built in), `my_file.py:MyLoss` (relative to the YAML that"
        " names it) or `monai.losses.DiceLoss` (installed)."
    )
    weight: float = Field(1.0, ge=0, description="The factor on this term.")
    start: float = Field(0.0, ge=0, lt=1, description="The share of training that passes before it is on.")
    options: dict[str, Any] = Field({}, description="Keyword arguments of the class.")
    labels: Literal["index", "channel", "one_hot"] = Field(
        "index", description="How the class wants its target: N×H×W, N×1×H×W or N×2×H×W."
    )

    def anchored(self, folder: Path) -> "Term":
        """This term with the path of its Python file, if it has one, made absolute."""
        file, colon, name = self.loss.rpartition(":")
        if not colon:
            return self
        return self.model_copy(update={"loss": f"{(folder / Path(file).expanduser()).resolve()}:{name}"})


class Target(Settings):
    """What the network learns to predict. All keys but `kind` concern `sdt`, `dt` and `ss` only."""

    kind: Literal["mask", "sdt", "dt", "ss"] = Field("mask", description="The mask, or a map of the objects.")
    alpha: float = Field(0.8, gt=0, description="The exponent of the SDT energy.")
    thinning: Literal["lee", "zhang"] = Field("lee", description="How skeletons are made.")
    smooth: bool = Field(True, description="Smooth each object before thinning it.")
    pad: bool = Field(False, description="Treat the image's edge as an object's boundary.")
    local: bool = Field(True, description="Make skeletons per crop; `false` is the partial skeleton.")
    head: Literal["classes", "regression"] = Field("classes", description="Eleven bins, or one value.")
    readout: Literal["expected", "argmax"] = Field("expected", description="How bins become an energy.")


class Recipe(Settings):
    """A method, as one file in `losses/` or beside a study."""

    title: str = Field("", description="The name in tables and figures. Default: the file's name.")
    summary: str = Field("", description="What it does, in one line.")
    departs: str = Field("", description="How it departs from its source, in one line.")
    cite: list[str] = Field([], description="Keys in `benchmarks/references.yaml`, or references in full.")
    target: Target = Field(Target(), description="What the network learns.")
    terms: dict[Name, Term] = Field(min_length=1, description="The terms by name; the loss is their sum.")
    grid: dict[str, list[Any]] = Field({}, description="Values to try in tuning, by `term.setting`.")

    def changed(self, changes: Mapping[str, Any], source: Path | str) -> "Recipe":
        """A copy with settings replaced: ``bort.weight``, ``skeaw.d_iter``, ``target.alpha``."""
        content = self.model_dump()
        for key, value in changes.items():
            owner, _, setting = key.partition(".")
            if owner == "target" and setting:
                content["target"][setting] = value
            elif owner not in self.terms or not setting:
                known = [f"{term}.{setting or owner}" for term in self.terms]
                raise UserError(
                    f"{source}: {key!r} is not 'term.setting' of this method. {suggest(key, known)}"
                )
            elif setting in Term.model_fields:
                content["terms"][owner][setting] = value
            else:
                content["terms"][owner]["options"][setting] = value
        return validate(Recipe, content, source)


def recipe_files(folders: Sequence[Path] = ()) -> dict[str, Path]:
    """Recipes by name: the shipped ones, and those in ``folders``, of which later ones win."""
    return {
        path.stem: path
        for folder in (SHIPPED / "losses", *folders)
        for path in sorted(folder.glob("*.y*ml"))
        if not path.name.startswith(".")
    }


def read_recipe(path: Path) -> Recipe:
    recipe = validate(Recipe, read_yaml(path), path)
    terms = {name: term.anchored(path.parent) for name, term in recipe.terms.items()}
    return recipe.model_copy(update={"title": recipe.title or path.stem, "terms": terms})
