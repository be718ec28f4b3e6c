title: ABW
summary: Cross-entropy weighted by each object's size, which trains pixels near a boundary as boundary.
departs: A crop with no boundary gets weight 1, where the authors' distances are undefined.
cite: [liu2022]
terms:
  abw: {loss: ABWLoss, options: {dilation: 2}}
grid:
  abw.dilation: [0, 1, 2]
