title: CE
summary: Cross-entropy, with every pixel weighted alike.
departs: None.
terms:
  ce: {loss: CrossEntropyLoss}
