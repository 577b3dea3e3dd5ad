import numpy as np


def view_weights(space, evidence):
    return np.full(len(space.columns), 1 / len(space.columns))
