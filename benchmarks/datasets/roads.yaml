title: Generated roads
kind: boundaries
note: Generated images that imitate streets seen from the air. Scores on them say nothing about real data.
generate: {pattern: roads, count: 24, size: 128}
