"""Topology-aware segmentation losses, their targets and scores, and a workflow that compares them."""
