"""What networks learn: label maps and targets, and how predictions become objects."""

from topotrial.targets.skeaw import class_weights, skeaw_maps

__all__ = ["class_weights", "skeaw_maps"]
