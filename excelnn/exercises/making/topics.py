"""The topics that a teacher can choose, each with its kinds of question. The command line reads this too."""

TOPICS = {
    "convolution": ("convolution",),
    "pooling": ("pooling",),
    "dense": ("dense",),
    "activation": ("activation", "softmax"),
    "loss": ("loss",),
    "deltas": ("delta", "back"),
    "unpooling": ("unpooling",),
    "gates": ("gate", "slope"),
    "gradients": ("gradient",),
    "update": ("update",),
    "forward": ("convolution", "pooling", "dense", "activation", "softmax", "loss"),
    "backward": ("delta", "back", "unpooling", "gate", "slope", "gradient", "update"),
}

USUAL_QUESTIONS = 12  # about 20 minutes' work
MOST_QUESTIONS = 40
