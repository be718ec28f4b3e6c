import os

# Test processes share the cores, and threads that spin while they wait would slow each other tenfold.
os.environ.setdefault("OMP_NUM_THREADS", "1")
