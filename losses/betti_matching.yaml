title: Betti matching
summary: Dice, and the distance between those persistence bars of prediction and mask that share a place.
departs: 8-connected boundaries, where the authors' default is 4; divided by the pixels, so the weight is not the paper's.
cite: [stucki2023]
terms:
  dice: {loss: DiceLoss}
  betti_matching:
    loss: BettiMatchingLoss
    weight: 100
    start: 0.5
    options: {connectivity: 8, relative: true, per_pixel: true}
grid:
  betti_matching.weight: [30, 100, 300]
  betti_matching.start: [0.2, 0.5]
