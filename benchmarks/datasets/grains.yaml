title: Generated grains
kind: boundaries
note: Generated images that imitate etched metal grains. Scores on them say nothing about real data.
generate: {pattern: grains, count: 24, size: 128}
