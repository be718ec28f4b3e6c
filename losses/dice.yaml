title: Dice
summary: Soft Dice of the boundary class, pooled over the batch.
departs: No squares in the denominator, and smoothed by 1, as in the clDice code.
cite: [milletari2016]
terms:
  dice: {loss: DiceLoss}
grid:
  dice.smooth: [0.01, 1, 100]
