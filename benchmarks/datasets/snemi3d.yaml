title: SNEMI3D
kind: boundaries
credit: Lichtman lab, Harvard University; labels by Daniel R. Berger
terms: CC BY 4.0. Cite Kasthuri et al. (2015) and the Zenodo record, doi:10.5281/zenodo.7142003.
cite: [kasthuri2015, snemi3d]

download:
  folder: snemi3d
  sources:
    - url: https://zenodo.org/records/7142003/files/snemi.zip?download=1
      file: snemi.zip
      checksum: md5:3d25a7025f66698f33c7850ace885939
    - url: https://zenodo.org/api/records/7142003/files/snemi.zip/content
      file: snemi.zip
      checksum: md5:3d25a7025f66698f33c7850ace885939
    # Another archive of the same stacks, with no published checksum.
    - url: https://huggingface.co/pytc/tutorial/resolve/main/neuron_snemi/snemi.zip
      file: snemi-mirror.zip
  by_hand: Get snemi.zip from https://zenodo.org/records/7142003.

# Only the training stack has public labels.
images: '**/train-input.tif'
labels: '**/train-labels.tif'
stack: true
encoding: ids
boundary: black
