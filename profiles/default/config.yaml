# Flags only: a key set here would replace the same key of a cluster profile whole.
keep-going: true
rerun-incomplete: true
# The plan decides what is out of date, and each job locks its own folder. So nothing needs unlocking
# after a kill, and nothing depends on .snakemake/.
rerun-triggers: [mtime]
nolock: true
scheduler: greedy
quiet: [host, reason]
