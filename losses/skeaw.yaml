title: Skeaw
summary: Cross-entropy weighted by boundary thickness and by closeness to each object's skeleton.
departs: Follows the authors' code where it differs from the paper (the object map, and dividing by the sum of weights).
cite: [liu2024]
terms:
  skeaw: {loss: SkeawLoss, options: {d_iter: 2}}
grid:
  skeaw.d_iter: [0, 1, 2, 3]
