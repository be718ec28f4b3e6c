title: Tversky
summary: Soft Dice in which a missed boundary pixel costs more than a false one.
departs: Smoothed by 1, and pooled over the batch.
cite: [salehi2017]
terms:
  tversky: {loss: TverskyLoss, options: {beta: 0.7}}
grid:
  tversky.beta: [0.6, 0.7, 0.9]
