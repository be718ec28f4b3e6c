title: Ablations of the skeleton-aware distance transform
description: Table 2 of Lin et al. (2023) on GlaS, with the settings of the study sdt.
extends: sdt
published: sdt
baseline: sdt
methods:
  - {name: sdt, set: {target.readout: argmax}}
  - name: l1
    recipe: sdt
    title: SDT (L1 loss)
    terms: {energy: {loss: EnergyRegressionLoss, options: {norm: l1}}}
    set: {target.head: regression}
  - name: l2
    recipe: sdt
    title: SDT (L2 loss)
    terms: {energy: {loss: EnergyRegressionLoss, options: {norm: l2}}}
    set: {target.head: regression}
  - {name: alpha_0.6, recipe: sdt, title: SDT (α = 0.6), set: {target.readout: argmax, target.alpha: 0.6}}
  - {name: alpha_1.0, recipe: sdt, title: SDT (α = 1.0), set: {target.readout: argmax, target.alpha: 1.0}}
  - name: partial_skeleton
    recipe: sdt
    title: SDT (partial skeleton)
    set: {target.readout: argmax, target.local: false}
exhibits:
  - kind: table
    title: Loss, exponent and skeleton
    caption: After Table 2 of Lin et al. (2023). Each row changes one thing from the first.
    methods: [sdt, l1, l2, alpha_0.6, alpha_1.0, partial_skeleton]
  - kind: sweep
    title: The effect of α
    setting: α
    lines:
      SDT: {alpha_0.6: 0.6, sdt: 0.8, alpha_1.0: 1.0}
  - {kind: illustration, figure: alpha}
  - {kind: illustration, figure: local_skeletons}
