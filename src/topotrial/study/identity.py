"""What a recipe adds to the hash of a run: all that shapes training, and nothing else."""

from typing import Any

from topotrial.errors import UserError
from topotrial.study import versions
from topotrial.study.heads import check_head
from topotrial.study.recipes import Recipe
from topotrial.study.signatures import resolve


def recipe_identity(recipe: Recipe, source: str) -> dict[str, Any]:
    """Check ``recipe``, and describe it with its defaults filled in and its code's versions."""
    terms = {name: resolve(term, f"{source}: term {name}") for name, term in recipe.terms.items()}
    check_head(recipe, source)
    if not any(term.start == 0 and term.weight > 0 for term in recipe.terms.values()):
        raise UserError(
            f"{source}: nothing is learnt at first. Give one term 'start: 0' and a weight above 0."
        )
    return {
        "terms": terms,
        "target": recipe.target.model_dump() | {"version": versions.TARGETS[recipe.target.kind]},
    }
