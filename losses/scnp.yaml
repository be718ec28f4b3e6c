title: SCNP
summary: Cross-entropy and Dice, after each logit is replaced by the worst one nearby in the same class.
departs: Dice is per image and over both classes, which is what the authors' nnU-Net loss computes.
cite: [valverde2026]
terms:
  scnp: {loss: SCNPLoss, options: {radius: 1}}
grid:
  scnp.radius: [1, 2, 3]
