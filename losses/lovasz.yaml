title: Lovász
summary: A convex extension of the Jaccard loss, over both classes.
departs: None.
cite: [berman2018]
terms:
  lovasz: {loss: LovaszLoss}
grid:
  lovasz.per_image: [false, true]
