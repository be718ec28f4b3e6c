title: CE + Dice
summary: The sum of cross-entropy and soft Dice, the usual baseline.
departs: Dice has no squares in its denominator, and is smoothed by 1.
cite: [milletari2016]
terms:
  ce: {loss: CrossEntropyLoss}
  dice: {loss: DiceLoss}
grid:
  dice.weight: [0.3, 1, 3]
