title: cbDice
summary: Cross-entropy and Dice, and a clDice that weighs centrelines by their radius.
departs: Follows the authors' code, with its linear radius weights and morphological skeleton. A full mask has depth 0.
cite: [shi2024]
terms:
  ce: {loss: CrossEntropyLoss, weight: 2}
  dice: {loss: DiceLoss, options: {smooth: 1.0e-5, offset: 0}}
  cbdice: {loss: CbDiceLoss, options: {iterations: 10}}
grid:
  cbdice.weight: [0.5, 1, 2]
