title: Hu's TopoLoss
summary: Dice, and the squared Wasserstein distance between the persistence diagrams of prediction and mask.
departs: The form of Stucki et al., with Dice, on whole crops and in both dimensions, not the released tiled function; 8-connected, and divided by the pixels.
cite: [hu2019, stucki2023]
terms:
  dice: {loss: DiceLoss}
  hu:
    loss: PersistenceLoss
    weight: 100
    start: 0.5
    options: {connectivity: 8, relative: true, per_pixel: true}
grid:
  hu.weight: [30, 100, 300]
  hu.start: [0.2, 0.5]
