# Every table and figure of the Skea-Topo and SDT papers, in four reports. They share their common runs.
include: [skea-topo, skea-topo-ablations, sdt, sdt-ablations]
