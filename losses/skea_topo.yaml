title: Skea-Topo
summary: Skeaw, then also BoRT, which corrects the errors that skeletons show to change topology.
departs: Follows the authors' code where it differs from the paper (the object map, dividing by the sum of weights, and the rule for false positives).
cite: [liu2024]
terms:
  skeaw: {loss: SkeawLoss, options: {d_iter: 2}}
  bort: {loss: BoRTLoss, weight: 1.0, start: 0.4}
grid:
  skeaw.d_iter: [1, 2]
  bort.weight: [0.3, 1.0, 3.0]
