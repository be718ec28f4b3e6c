"""Numbers raised by hand when results change. They enter a run's hash, so raising one trains again."""

#: What each kind of target encodes, and how it is read out.
TARGETS = {"mask": 1, "sdt": 1, "dt": 1, "ss": 1}

#: The networks, crops and training loop.
TRAINING = 1
