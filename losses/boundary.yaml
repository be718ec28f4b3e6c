title: Boundary
summary: Generalised Dice, and probabilities weighted by the signed distance to the true boundary.
departs: Distances are not truncated. The weight grows from 0.01 to 0.1 over training; the authors add 0.01 each epoch and fade Dice out.
cite: [kervadec2019, sudre2017]
terms:
  dice: {loss: GeneralizedDiceLoss}
  boundary: {loss: BoundaryLoss, weight: 0.01, options: {growth: 10}}
grid:
  boundary.growth: [1, 10, 100]
