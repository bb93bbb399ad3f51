"""DINOv2 small at 112 pixels: the fast encoder. Pictures only."""

from likewise.encoders.neural.checkpoint import Checkpoint
from likewise.encoders.neural.encoder import NeuralEncoder


class DINOv2(NeuralEncoder):
    name = "dinov2"
    checkpoint = Checkpoint(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        88,
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    )
    revision = checkpoint.revision
    preprocessing = "bicubic to 112 x 112"
    width = 384
    input_side = 112
    side = 168
