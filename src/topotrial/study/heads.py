"""Whether a recipe's built-in terms can learn its target."""

from pathlib import Path

from topotrial.errors import UserError
from topotrial.study.recipes import Recipe, Target

_TARGET_OF = {
    "EnergyClassLoss": "target.kind sdt or dt with target.head classes",
    "EnergyRegressionLoss": "target.kind sdt or dt with target.head regression",
    "SkeletonScaleLoss": "target.kind ss",
}


def check_head(recipe: Recipe, source: Path | str) -> None:
    """Refuse a built-in term that expects another target or head. A user's own class may learn any."""
    fitting = _fitting_term(recipe.target)
    for name, term in recipe.terms.items():
        built_in = term.loss.isidentifier()
        if built_in and (term.loss if term.loss in _TARGET_OF else None) != fitting:
            raise UserError(
                f"{source}: terms.{name}: {term.loss} needs {_TARGET_OF.get(term.loss, 'target.kind mask')}."
                f" Change the target, or use {fitting or 'a loss on masks'}."
            )


def _fitting_term(target: Target) -> str | None:
    if target.kind in ("sdt", "dt"):
        return "EnergyClassLoss" if target.head == "classes" else "EnergyRegressionLoss"
    return "SkeletonScaleLoss" if target.kind == "ss" else None
