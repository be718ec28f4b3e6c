title: ISBI 2012
kind: boundaries
credit: Albert Cardona and colleagues; the challenge by Ignacio Arganda-Carreras and colleagues
terms: For making or testing non-commercial segmentation software. Cite TrakEM2 and Cardona et al. (2010).
cite: [cardona2010, cardona2012, argandacarreras2015]

download:
  folder: isbi2012
  sources:
    - url: https://downloads.imagej.net/ISBI-2012-challenge.zip
      file: ISBI-2012-challenge.zip
  by_hand: Get ISBI-2012-challenge.zip from https://imagej.net/events/isbi-2012-segmentation-challenge.

images: '**/train-volume.tif'
labels: '**/train-labels.tif'
stack: true
encoding: mask
boundary: black
