title: EPDW
summary: Cross-entropy weighted up to twice as much near the edges of both classes.
departs: The inverted distances are scaled from 0 to 1 per image and class; a class with no interior gets weight 2.
cite: [caliva2019]
terms:
  epdw: {loss: EPDWLoss}
