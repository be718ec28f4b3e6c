title: Massachusetts Roads
kind: boundaries
credit: Volodymyr Mnih, University of Toronto
terms: No licence is stated. Cite Mnih's thesis (2013).
cite: [mnih2013]

download:
  folder: mass_roads
  sources:
    # File by file: with `limit`, only the training tiles that are used.
    - url: https://www.cs.toronto.edu/~vmnih/data/mass_roads
      folders: [train/sat, train/map, valid/sat, valid/map, test/sat, test/map]
    - url: https://www.kaggle.com/api/v1/datasets/download/balraj98/massachusetts-roads-dataset
      file: massachusetts-roads-dataset.zip
  by_hand: >-
    Get massachusetts-roads-dataset.zip from https://www.kaggle.com/datasets/balraj98/massachusetts-roads-dataset.

images: '**/*.tiff'
labels: '**/*.tif'
parts: {train: train/, validation: [valid/, val/], test: test/}
encoding: mask
boundary: white
# Many tiles are partly blank, and their labels draw roads there too.
no_data: [255, 255, 255]
