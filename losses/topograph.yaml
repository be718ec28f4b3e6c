title: Topograph
summary: Dice, and the mean wrong probability of each wrong region that changes the topology.
departs: Boundary class only, with no threshold noise; divided by the pixels, so the weight is not the paper's.
cite: [lux2025]
terms:
  dice: {loss: DiceLoss}
  topograph:
    loss: TopographLoss
    weight: 200
    start: 0.5
    options: {connectivity: 8, per_pixel: true}
grid:
  topograph.weight: [60, 200, 600]
  topograph.start: [0.2, 0.5]
