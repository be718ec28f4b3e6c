title: Focal
summary: Cross-entropy that discounts the pixels which are already right.
departs: Softmax over two classes, no class weight, and a mean over all pixels.
cite: [lin2017]
terms:
  focal: {loss: FocalLoss, options: {gamma: 2}}
grid:
  focal.gamma: [0.5, 1, 2]
