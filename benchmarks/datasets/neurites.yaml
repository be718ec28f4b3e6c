title: Generated neurites
kind: boundaries
note: Generated images that imitate cells between membranes in electron microscopy. Scores on them say nothing about real data.
generate: {pattern: neurites, count: 24, size: 128}
