title: Skeleton Recall
summary: Cross-entropy and Dice, and the recall of a thin tube around the true skeleton.
departs: No deep supervision.
cite: [kirchhoff2024]
terms:
  ce: {loss: CrossEntropyLoss}
  dice: {loss: DiceLoss, options: {smooth: 1.0e-5, offset: 0}}
  recall: {loss: SkeletonRecallLoss}
grid:
  recall.weight: [0.1, 0.3, 1]
