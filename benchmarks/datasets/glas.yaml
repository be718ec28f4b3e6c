title: GlaS
kind: objects
note: The official split is not by patient, so most test patients also appear in training.
credit: Korsuk Sirinukunwattana, David Snead, Nasir Rajpoot and colleagues, University of Warwick
terms: For research only; no commercial use. Cite Sirinukunwattana et al. (2015 and 2017).
cite: [sirinukunwattana2017, sirinukunwattana2015]

download:
  folder: glas
  sources:
    - url: https://warwick.ac.uk/fac/cross_fac/tia/data/glascontest-backup/download/warwick_qu_dataset_released_2016_07_08.zip
      file: &archive warwick_qu_dataset_released_2016_07_08.zip
      checksum: &checksum sha256:7849d349db105751a157d011e9708d724203e85bbad08fd047dcdfe5b9a572e2
    - url: https://warwick.ac.uk/fac/cross_fac/tia/data/glascontest/download/warwick_qu_dataset_released_2016_07_08.zip
      file: *archive
      checksum: *checksum
    - url: https://warwick.ac.uk/fac/sci/dcs/research/tia/glascontest/download/warwick_qu_dataset_released_2016_07_08.zip
      file: *archive
      checksum: *checksum
    # Another archive of the same files, with no published checksum.
    - url: https://www.kaggle.com/api/v1/datasets/download/sani84/glasmiccai2015-gland-segmentation
      file: glasmiccai2015-gland-segmentation.zip
  by_hand: >-
    Get warwick_qu_dataset_released_2016_07_08.zip from https://warwick.ac.uk/fac/cross_fac/tia/data/glascontest/download/
    (it may ask you to sign in), or glasmiccai2015-gland-segmentation.zip from
    https://www.kaggle.com/datasets/sani84/glasmiccai2015-gland-segmentation.

images: '**/*.bmp'
labels: '**/*.bmp'
label_names: '*_anno'
parts: {train: train_, testA: testA_, testB: testB_}
groups: '**/Grade.csv'
group_column: patient ID
encoding: ids
boundary: black
# In four images of part B, separate glands share an id.
split_ids: true
