title: Skea-Topo and thirteen other losses
description: >-
  Table 1 of Liu et al. (2024), with the settings of their released code. That code has none of the other
  losses, so those follow their own sources.
protocol: paper
published: skea-topo
baseline: ce
methods:
  - ce
  - bce
  - wce
  - dice
  - lovasz
  - rmi
  - graphcuts
  - cldice
  - margin
  - name: warp
    set: {warp.flip_test: released, warp.scaling: released, warp.weight: 0.0001, warp.start: 0.4}
  - abw
  - poly1
  - rrw
  - skea_topo
datasets:
  - snemi3d
  # Where boundaries are of even width the paper leaves out WCE, and Skeaw weights them uniformly.
  - use: iron
    limit: 150
    methods: &without_wce
      [ce, bce, dice, lovasz, rmi, graphcuts, cldice, margin, warp, abw, poly1, rrw, skea_topo]
    set: {skeaw.uniform_boundary: true}
  - use: mass_roads
    limit: 120
    methods: *without_wce
    set: {skeaw.uniform_boundary: true, bort.tfn_weight: balanced, bort.ff: false}
folds: 3
network: {width: 64, depth: 5}
training: {epochs: 50, batch: 10, crop: 512, learning_rate: 0.0001, schedule: step}
exhibits:
  - {kind: illustration, figure: skeaw_weights}
  - {kind: illustration, figure: skeleton_or_distance}
  - {kind: illustration, figure: critical_pixels}
