"""What networks learn: label maps and targets, and how predictions become objects."""

from topotrial.targets.codecs import Codec, codec
from topotrial.targets.decoding import clean_up, decode_scales, decode_sdt
from topotrial.targets.energy import dt, quantize, sdt, skeleton_scales
from topotrial.targets.skeaw import class_weights, skeaw_maps

__all__ = [
    "Codec",
    "class_weights",
    "clean_up",
    "codec",
    "decode_scales",
    "decode_sdt",
    "dt",
    "quantize",
    "sdt",
    "skeaw_maps",
    "skeleton_scales",
]
