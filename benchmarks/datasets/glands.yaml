title: Generated glands
kind: objects
note: Generated images that imitate stained glands. Scores on them say nothing about real data.
generate: {pattern: glands, count: 24, size: 128}
