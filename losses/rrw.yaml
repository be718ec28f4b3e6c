title: RRW
summary: Probabilities weighted by a rectified map of each pixel's depth in its class.
departs: An image of one class gets relative depth 1, where the authors' distances are undefined.
cite: [valverde2023]
terms:
  rrw: {loss: RRWLoss}
