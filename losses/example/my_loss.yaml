title: My loss
terms:
  ce: {loss: CrossEntropyLoss}
  missed: {loss: 'my_loss.py:MissedBoundary', weight: 0.5, start: 0.2, options: {power: 2}}
grid:
  missed.weight: [0.1, 0.5, 2]
