title: SDT
summary: Learns an energy that rises from each object's edge to its skeleton, in 11 classes, and floods it from its peaks.
departs: The background has its own class and thinning is Lee's, as in the paper but not its code; the energy is the classes' expectation, not their arg-max.
cite: [lin2023]
target: {kind: sdt}
terms:
  energy: {loss: EnergyClassLoss}
grid:
  target.alpha: [0.6, 0.8, 1.0]
  target.smooth: [true, false]
