title: IRON
kind: boundaries
credit: Boyuan Ma, Chuni Liu, Xiaojuan Ban, Hao Wang, Weihua Xue and colleagues
terms: No licence is stated; the authors publish it as a reference set. Cite Liu et al. (2022).
cite: [liu2022]

download:
  folder: iron
  # The authors no longer list these two, and their present link cannot be fetched by a program.
  sources:
    - url: https://drive.usercontent.google.com/download?id=1iDHpLFRvyUA2Sdu8QNcO25NnGaogE8Pv&export=download&confirm=t
      file: pure_iron_grain_data_sets.hdf5
    - url: https://drive.usercontent.google.com/download?id=1G0KekPURcOmVVnelMvkw_FF-75DMkmjo&export=download&confirm=t
      file: pure_iron_grain_data_sets.hdf5
  by_hand: >-
    Get pure_iron_grain_data_sets.hdf5, or a zip that holds it, from
    https://pan.baidu.com/s/1l6EgQcVU_mSPJ37_satVog?pwd=573s (code 573s; it may need a Baidu account).
    The authors keep the link at https://github.com/Keep-Passion/pure_iron_grain_data_sets.

images: '**/pure_iron_grain_data_sets.hdf5'
labels: '**/pure_iron_grain_data_sets.hdf5'
# The layout since November 2021, then the one before.
image_key: [image, real/image]
label_key: [boundary, real/boundary]
slices: last
stack: true
encoding: mask
boundary: white
thicken: 1
