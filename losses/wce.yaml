title: WCE
summary: Balanced cross-entropy, with U-Net's extra weight on thin boundaries between two objects.
departs: Written from the paper's formula, with the extra weight on boundary pixels only, and divided by the sum of the weights.
cite: [ronneberger2015]
terms:
  wce: {loss: WeightedCrossEntropyLoss, options: {w0: 10, sigma: 5}}
grid:
  wce.w0: [3, 10, 30]
