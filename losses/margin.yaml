title: Margin
summary: Cross-entropy with a margin per class, calibrated from the training set's class counts.
departs: Follows the authors' code. With two classes and a large training set it is nearly 1.5 × CE.
cite: [yu2022]
terms:
  margin: {loss: MarginLoss, options: {tau: 10}}
grid:
  margin.tau: [10, 100, 1000]
