title: DT
summary: Learns the distance to each object's edge, in 11 classes, and floods it from its peaks.
departs: Each object's distances are divided by their maximum, as in the authors' code; the energy is the classes' expectation, not their arg-max.
cite: [lin2023]
target: {kind: dt}
terms:
  energy: {loss: EnergyClassLoss}
grid:
  target.pad: [false, true]
  target.readout: [expected, argmax]
