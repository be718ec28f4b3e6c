title: Ablations of Skea-Topo
description: Table 2 and Fig. 6 of Liu et al. (2024) on SNEMI3D, with the settings of the study skea-topo.
extends: skea-topo
published: skea-topo
baseline: ce
datasets: [snemi3d]
methods:
  - ce
  - dice
  - bce
  - abw
  - poly1
  - skeaw
  - skea_topo
  - name: warp
    set: {warp.flip_test: released, warp.scaling: released, warp.weight: 0.0001, warp.start: 0.4}

  - {name: without_ff, recipe: skea_topo, title: Skea-Topo w/o ff, set: {bort.ff: false}}
  - {name: without_tt, recipe: skea_topo, title: Skea-Topo w/o tt, set: {bort.tt: false}}
  - {name: without_tt_ff, recipe: skea_topo, title: Skea-Topo w/o tt and ff, set: {bort.tt: false, bort.ff: false}}

  - {name: ce_bort, recipe: ce, title: CE + BoRT, cite: [liu2024], terms: &bort {bort: {loss: BoRTLoss, start: 0.4}}}
  - {name: dice_bort, recipe: dice, title: Dice + BoRT, cite: [liu2024], terms: *bort}
  - {name: bce_bort, recipe: bce, title: BCE + BoRT, cite: [liu2024], terms: *bort}
  - {name: abw_bort, recipe: abw, title: ABW + BoRT, cite: [liu2024], terms: *bort}
  - {name: dice_wart, recipe: dice, title: Dice + WaRT, cite: [liu2024], terms: *bort, set: {bort.critical: warp}}

  # Names count epochs out of 50; d2_start20 would be skea_topo itself.
  - {name: d0_start0, recipe: skea_topo, title: d_iter 0 / start 0, set: {skeaw.d_iter: 0, bort.start: 0.0}}
  - {name: d0_start10, recipe: skea_topo, title: d_iter 0 / start 10, set: {skeaw.d_iter: 0, bort.start: 0.2}}
  - {name: d0_start20, recipe: skea_topo, title: d_iter 0 / start 20, set: {skeaw.d_iter: 0, bort.start: 0.4}}
  - {name: d0_start30, recipe: skea_topo, title: d_iter 0 / start 30, set: {skeaw.d_iter: 0, bort.start: 0.6}}
  - {name: d0_start40, recipe: skea_topo, title: d_iter 0 / start 40, set: {skeaw.d_iter: 0, bort.start: 0.8}}
  - {name: d1_start0, recipe: skea_topo, title: d_iter 1 / start 0, set: {skeaw.d_iter: 1, bort.start: 0.0}}
  - {name: d1_start10, recipe: skea_topo, title: d_iter 1 / start 10, set: {skeaw.d_iter: 1, bort.start: 0.2}}
  - {name: d1_start20, recipe: skea_topo, title: d_iter 1 / start 20, set: {skeaw.d_iter: 1, bort.start: 0.4}}
  - {name: d1_start30, recipe: skea_topo, title: d_iter 1 / start 30, set: {skeaw.d_iter: 1, bort.start: 0.6}}
  - {name: d1_start40, recipe: skea_topo, title: d_iter 1 / start 40, set: {skeaw.d_iter: 1, bort.start: 0.8}}
  - {name: d2_start0, recipe: skea_topo, title: d_iter 2 / start 0, set: {skeaw.d_iter: 2, bort.start: 0.0}}
  - {name: d2_start10, recipe: skea_topo, title: d_iter 2 / start 10, set: {skeaw.d_iter: 2, bort.start: 0.2}}
  - {name: d2_start30, recipe: skea_topo, title: d_iter 2 / start 30, set: {skeaw.d_iter: 2, bort.start: 0.6}}
  - {name: d2_start40, recipe: skea_topo, title: d_iter 2 / start 40, set: {skeaw.d_iter: 2, bort.start: 0.8}}
  - {name: d3_start0, recipe: skea_topo, title: d_iter 3 / start 0, set: {skeaw.d_iter: 3, bort.start: 0.0}}
  - {name: d3_start10, recipe: skea_topo, title: d_iter 3 / start 10, set: {skeaw.d_iter: 3, bort.start: 0.2}}
  - {name: d3_start20, recipe: skea_topo, title: d_iter 3 / start 20, set: {skeaw.d_iter: 3, bort.start: 0.4}}
  - {name: d3_start30, recipe: skea_topo, title: d_iter 3 / start 30, set: {skeaw.d_iter: 3, bort.start: 0.6}}
  - {name: d3_start40, recipe: skea_topo, title: d_iter 3 / start 40, set: {skeaw.d_iter: 3, bort.start: 0.8}}
exhibits:
  - kind: table
    title: The parts of BoRT
    caption: After Table 2 of Liu et al. (2024).
    methods: [without_ff, without_tt, without_tt_ff, skea_topo]
  - kind: sweep
    title: Dilation and the start of BoRT
    caption: After Fig. 6a of Liu et al. (2024), whose text does not give the grid.
    setting: Epochs before BoRT
    lines:
      d_iter 0: {d0_start0: 0, d0_start10: 10, d0_start20: 20, d0_start30: 30, d0_start40: 40}
      d_iter 1: {d1_start0: 0, d1_start10: 10, d1_start20: 20, d1_start30: 30, d1_start40: 40}
      d_iter 2: {d2_start0: 0, d2_start10: 10, skea_topo: 20, d2_start30: 30, d2_start40: 40}
      d_iter 3: {d3_start0: 0, d3_start10: 10, d3_start20: 20, d3_start30: 30, d3_start40: 40}
  - kind: pairs
    title: Five losses without and with BoRT
    caption: After Fig. 6b–f of Liu et al. (2024).
    addition: BoRT
    pairs: {ce: ce_bort, dice: dice_bort, bce: bce_bort, abw: abw_bort, skeaw: skea_topo}
  - kind: bars
    title: BoRT against Poly1, both added to cross-entropy
    caption: After Fig. 6b of Liu et al. (2024).
    methods: [ce, poly1, ce_bort]
  - kind: bars
    title: Warp, WaRT and BoRT, each added to Dice
    caption: After Fig. 6c of Liu et al. (2024).
    methods: [dice, warp, dice_wart, dice_bort]
    time: true
