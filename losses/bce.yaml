title: BCE
summary: Class-balanced cross-entropy, in which both classes of an image weigh the same.
departs: The weights are those of the Skea-Topo code. An image of one class gets weight 1, where that code gives NaN.
cite: [long2015]
terms:
  bce: {loss: BalancedCrossEntropyLoss}
