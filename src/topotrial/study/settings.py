"""The network and the schedule that all methods of a study share."""

import math
from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_serializer, model_validator

from topotrial.errors import suggest
from topotrial.study.config import Settings

ARCHITECTURES = (
    "paper_unet",
    "deeplabv3",
    "deeplabv3plus",
    "dpt",
    "fpn",
    "linknet",
    "manet",
    "pan",
    "pspnet",
    "segformer",
    "unet",
    "unetplusplus",
    "upernet",
)

Protocol = Literal["fair", "paper"]
Augmentation = Literal["flips", "turns", "brightness", "contrast", "rotation", "elastic"]


class Network(Settings):
    """The network. The default is a small U-Net that trains on a laptop."""

    architecture: str = Field(
        "paper_unet",
        description="`paper_unet`, the U-Net of the Skea-Topo paper, or an architecture of"
        f" segmentation-models-pytorch: {', '.join(f'`{name}`' for name in ARCHITECTURES[1:])}.",
    )
    width: int = Field(
        16, ge=1, le=512, description="Channels of `paper_unet`'s first level; the paper has 64."
    )
    depth: int = Field(4, ge=1, le=7, description="Levels of `paper_unet`; the paper has 5.")
    encoder: str | None = Field(
        None, description="For the other architectures: `resnet34`, `tu-resnet18.a1_in1k` and so on."
    )
    pretrained: bool = Field(False, description="Start the encoder from its ImageNet weights.")
    coordconv: bool = Field(False, description="Put a CoordConv before the third stage of a ResNet encoder.")

    @field_validator("architecture")
    @classmethod
    def _known(cls, name: str) -> str:
        if name.lower() not in ARCHITECTURES:
            raise ValueError(f"there is no architecture {name!r}. {suggest(name, ARCHITECTURES)}")
        return name.lower()

    @model_validator(mode="after")
    def _settings_apply(self) -> Self:
        if self.architecture == "paper_unet":
            if self.encoder or self.pretrained or self.coordconv:
                raise ValueError("paper_unet has no encoder; set 'architecture' too, e.g. to deeplabv3.")
        elif not self.encoder:
            raise ValueError(f"{self.architecture} needs an 'encoder', e.g. tu-resnet18.a1_in1k.")
        elif self.model_fields_set & {"width", "depth"}:
            raise ValueError(f"'width' and 'depth' are settings of paper_unet, not of {self.architecture}.")
        return self

    @model_serializer(mode="wrap")
    def _only_what_applies(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        return {
            key: value
            for key, value in dump(self).items()
            if not (self.encoder and key in ("width", "depth"))
        }


class Training(Settings):
    """The schedule and the crops."""

    steps: int = Field(400, ge=1, description="Optimiser steps.")
    epochs: int | None = Field(
        None, ge=1, description="In place of `steps`: passes that take one crop of each training image."
    )
    batch: int = Field(8, ge=1, description="Crops per step.")
    crop: int = Field(128, ge=16, le=4096, description="Side of a crop. Smaller images are mirrored to fit.")
    scale: float = Field(1.0, gt=0, le=1, description="Train and predict at this scale; score at full size.")
    augment: tuple[Augmentation, ...] = Field(
        ("flips", "turns"),
        description="Any of `flips`, `turns` (by 90°), `brightness` and `contrast` (±20 %), `rotation`"
        " (by any angle) and `elastic` (a smooth shift of about 4 pixels).",
    )
    optimizer: Literal["adam", "adamw", "sgd"] = Field("adam", description="`sgd` has momentum 0.9.")
    learning_rate: float = Field(2e-3, gt=0, description="The first learning rate.")
    weight_decay: float = Field(0.0, ge=0, description="The optimiser's weight decay.")
    schedule: Literal["cosine", "step"] = Field(
        "cosine",
        description="`cosine` decays to zero; `step` multiplies by 0.8 after each fifth of training.",
    )
    clip: float = Field(5.0, gt=0, description="The largest norm of the gradient.")
    precision: Literal["auto", "float32"] = Field(
        "auto", description="`auto` uses bfloat16 or float16 where the hardware has it."
    )

    @model_validator(mode="before")
    @classmethod
    def _one_length(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("epochs") and "steps" in given:
            raise ValueError("set 'steps' or 'epochs', not both.")
        return given

    @model_serializer(mode="wrap")
    def _only_what_applies(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if not (self.epochs and key == "steps")}

    @field_validator("augment")
    @classmethod
    def _in_one_order(cls, names: tuple[Augmentation, ...]) -> tuple[Augmentation, ...]:
        return tuple(sorted(set(names)))

    def total_steps(self, training_images: int) -> int:
        return self.epochs * math.ceil(training_images / self.batch) if self.epochs else self.steps


def rehearsed(network: Network, training: Training) -> tuple[Network, Training]:
    """Both shrunk until a run takes seconds on any machine."""
    if network.architecture == "paper_unet":
        network = network.model_copy(update={"width": min(network.width, 4)})
    return network, training.model_copy(update={"steps": 5, "epochs": None, "batch": 2, "crop": 64})
