title: RMI
summary: Binary cross-entropy, and the mutual information between 3×3 regions of prediction and label.
departs: Max pooling by 3, the default of the authors' class; their training script averages by 4.
cite: [zhao2019]
terms:
  rmi: {loss: RMILoss, options: {pixel_share: 0.5, pooling: max, stride: 3}}
grid:
  rmi.pixel_share: [0.3, 0.5, 0.8]
