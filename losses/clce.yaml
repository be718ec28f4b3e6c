title: clCE
summary: Dice, and cross-entropy on the soft skeletons of prediction and label.
departs: Uses the soft skeleton of the authors' retina experiments, on the boundary class.
cite: [acebes2024]
terms:
  dice: {loss: DiceLoss}
  clce: {loss: ClCELoss, options: {iterations: 3}}
grid:
  clce.weight: [0.3, 1, 3]
