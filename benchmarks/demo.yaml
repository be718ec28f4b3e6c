title: A small trial on generated images
description: >-
  Every image here is generated, and the network and its training are tiny, so that the study takes
  minutes on two cores. It shows what topotrial does. It says nothing about which loss is best on real images.
methods: [ce, ce_dice, cldice, warp, hu, skea_topo, sdt, dt]
datasets:
  - {use: neurites, methods: [ce, ce_dice, cldice, warp, hu, skea_topo]}
  - {use: grains, folds: 1, methods: [ce_dice, skea_topo, sdt]}
  - {use: roads, folds: 1, methods: [ce_dice, cldice, skea_topo]}
  - {use: glands, folds: 1, methods: [ce_dice, sdt, dt]}
folds: 3
network: {width: 8, depth: 4}
training: {steps: 150, batch: 4, crop: 64, learning_rate: 0.01}
exhibits:
  - {kind: illustration, figure: skeaw_weights}
  - {kind: illustration, figure: critical_pixels}
  - {kind: illustration, figure: energies}
next: |-
  Next, on a machine with a GPU, both papers on SNEMI3D, IRON, Massachusetts Roads and GlaS:
      snakemake --cores 16 --config study=papers
  Or your own images:
      topotrial run --images FOLDER --labels FOLDER
