title: Skeleton-aware distance transform
description: >-
  Table 1 of Lin et al. (2023) on GlaS. The paper does not state the ResNet's depth, pretraining, batch,
  crop, weight decay or decay of the learning rate; those are our choices.
protocol: paper
published: sdt
baseline: dt
methods:
  - ss
  - {name: dt, set: {target.readout: argmax}}
  - {name: sdt, set: {target.readout: argmax}}
datasets:
  - {use: glas, cleanup: {fill_holes: true, min_object: 100}}
network: {architecture: deeplabv3, encoder: tu-resnet50.a1_in1k, pretrained: true, coordconv: true}
training:
  steps: 20000
  batch: 8
  crop: 512
  optimizer: sgd
  learning_rate: 0.0005
  weight_decay: 0.0001
  augment: [brightness, contrast, rotation, elastic]
exhibits:
  - {kind: illustration, figure: energies}
  - {kind: illustration, figure: alpha}
  - {kind: illustration, figure: local_skeletons}
