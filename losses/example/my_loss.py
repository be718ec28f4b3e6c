from torch import nn


class MissedBoundary(nn.Module):
    def __init__(self, power: float = 2.0):
        super().__init__()
        self.power = power

    def forward(self, logits, target):  # N×2×H×W floats; N×H×W int64, 1 on boundaries
        missed = logits.softmax(1)[:, 0] * target
        return (missed**self.power).sum() / target.sum().clamp_min(1)
