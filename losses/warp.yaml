title: Warp
summary: Dice, and cross-entropy on the wrong pixels that no topology-keeping warp can put right.
departs: True simple points, where the released test changes topology; a mean over pixels, so the weight is not the paper's.
cite: [hu2022]
terms:
  dice: {loss: DiceLoss}
  warp: {loss: WarpLoss, weight: 1, start: 0.5, options: {connectivity: 8}}
grid:
  warp.weight: [0.3, 1, 3]
  warp.start: [0.2, 0.5]
