title: All methods on four datasets
description: >-
  Every method with the same network, crops and budget, on folds that do not leak, with thresholds chosen
  on validation images.
methods: all
datasets: [snemi3d, iron, mass_roads, glas]
folds: 3
seeds: 3
network: {width: 64, depth: 5}
training: {steps: 3000, batch: 10, crop: 512, learning_rate: 0.001}
