title: clDice
summary: Dice, and the overlap of each mask with the other's soft skeleton.
departs: Boundary class only and 3 iterations, as first released; α = 0.1 as in the Skea-Topo paper, where the authors use 0.5.
cite: [shit2021]
terms:
  dice: {loss: DiceLoss, weight: 0.9}
  cldice: {loss: ClDiceLoss, weight: 0.1, options: {iterations: 3}}
grid:
  cldice.weight: [0.1, 0.3, 0.9]
  cldice.iterations: [3, 10]
