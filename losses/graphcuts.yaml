title: GraphCuts
summary: Cross-entropy, and a reward for contrast across the true edges.
departs: The authors' code has no default weight for cross-entropy, and 2 is ours. A direction with no edge scores 0, not NaN.
cite: [zheng2021]
terms:
  ce: {loss: CrossEntropyLoss, weight: 2}
  cuts: {loss: GraphCutsLoss}
grid:
  ce.weight: [1, 2, 5]
