"""The demo: the handwritten digits that scikit-learn ships, as a folder of pictures.

They are the UCI "Optical Recognition of Handwritten Digits" set, by E. Alpaydin and C. Kaynak (CC BY 4.0).
"""

from pathlib import Path

import numpy as np
from filelock import FileLock
from PIL import Image

from index.encoders import PIXELS
from index.home import home

MODEL = PIXELS
SIDE = 96


def folder() -> Path:
    return home() / "demo" / "Handwritten digits"


def write_pictures() -> Path:
    """Write the pictures, a folder for each digit, unless they are there."""
    from sklearn.datasets import load_digits

    digits = load_digits()
    folder().mkdir(parents=True, exist_ok=True)
    with FileLock(folder().with_suffix(".lock")):
        for number, (ink, digit) in enumerate(zip(digits.images, digits.target, strict=True)):
            path = folder() / str(digit) / f"{number:04}.png"
            if not (path.exists() and path.stat().st_size):
                path.parent.mkdir(exist_ok=True)
                paper = Image.fromarray((255 - np.pad(ink, 2) * 255 / 16).astype(np.uint8))
                paper.resize((SIDE, SIDE), Image.Resampling.BICUBIC).save(path, compress_level=1)
    return folder()
