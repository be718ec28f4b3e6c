"""The tables and figures that a study asks for, beyond those that every report has."""

from typing import Annotated, Literal

from pydantic import Field

from topotrial.study.config import Name, Settings


class _OfMethods(Settings):
    """An exhibit made from scores. It appears once for each dataset on which its methods ran."""

    title: str = Field(description="The first words of the caption.")
    caption: str = Field("", description="What else a reader should know.")


class MethodTable(_OfMethods):
    """All scores of some methods, with the best marked among those alone."""

    kind: Literal["table"] = Field(description="`table`.")
    methods: list[Name] = Field(min_length=1, description="The rows, in order.")

    def method_names(self) -> list[str]:
        return list(self.methods)


class Sweep(_OfMethods):
    """Scores against a setting that varies from method to method."""

    kind: Literal["sweep"] = Field(description="`sweep`.")
    setting: str = Field(description="The label of the horizontal axis.")
    lines: dict[str, Annotated[dict[Name, float], Field(min_length=1)]] = Field(
        min_length=1, description="For each line, by its label: its methods, each with the setting's value."
    )

    def method_names(self) -> list[str]:
        return [method for line in self.lines.values() for method in line]


class Pairs(_OfMethods):
    """Methods without and with one addition."""

    kind: Literal["pairs"] = Field(description="`pairs`.")
    addition: str = Field(description="The name of what is added.")
    pairs: dict[Name, Name] = Field(min_length=1, description="Each method without it: the method with it.")

    def method_names(self) -> list[str]:
        return [method for pair in self.pairs.items() for method in pair]


class Bars(_OfMethods):
    """Scores of some methods as bars."""

    kind: Literal["bars"] = Field(description="`bars`.")
    methods: list[Name] = Field(min_length=1, description="The bars, in order.")
    time: bool = Field(False, description="Add a panel with the training times.")

    def method_names(self) -> list[str]:
        return list(self.methods)


class Illustration(Settings):
    """How a method works, drawn on the study's own images."""

    kind: Literal["illustration"] = Field(description="`illustration`.")
    figure: Literal[
        "skeaw_weights", "skeleton_or_distance", "critical_pixels", "energies", "alpha", "local_skeletons"
    ] = Field(description="Which figure; `docs/reports.md` describes each.")

    def method_names(self) -> list[str]:
        return []


Exhibit = Annotated[MethodTable | Sweep | Pairs | Bars | Illustration, Field(discriminator="kind")]
