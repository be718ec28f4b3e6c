"""One module per topic. Every function marked with `benchmarks.speed.race.case` in them is run."""
