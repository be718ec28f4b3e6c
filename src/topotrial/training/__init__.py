"""Networks, crops, the training loop and prediction, for the CPU and CUDA alike."""
