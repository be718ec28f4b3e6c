"""What the workflow's jobs and the commands do. Each step can be repeated, and then finds its work done."""
