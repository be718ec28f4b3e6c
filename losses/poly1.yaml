title: Poly1
summary: Cross-entropy, plus ε times the probability of the wrong class.
departs: ε = 1 is the usual default; the Skea-Topo paper does not give its own.
cite: [leng2022]
terms:
  poly1: {loss: Poly1Loss, options: {epsilon: 1}}
grid:
  poly1.epsilon: [-0.5, 1, 2]
