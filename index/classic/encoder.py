"""The classic descriptors behind the Encoder protocol."""

import numpy as np
from PIL import Image

from index.errors import WarmerError

FAMILY = "classic"
NAMES: tuple[str, ...] = ()


def is_classic(name: str) -> bool:
    """Whether the name belongs to this family, be it known or misspelt."""
    return name.partition(":")[0].strip().lower() == FAMILY


class ClassicEncoder:
    reads_text = False
    side = 128

    def __init__(self, name: str) -> None:
        if name not in NAMES:
            raise WarmerError(f"There is no descriptor {name}: choose from {', '.join(NAMES)}.")
        self.name = self.fingerprint = name

    def batch_size(self) -> int:
        return 16

    def encode_pictures(self, images: list[Image.Image]) -> np.ndarray:
        raise NotImplementedError

    def encode_words(self, texts: list[str]) -> np.ndarray:
        raise WarmerError(f"The model {self.name} knows pictures only.")

    def close(self) -> None:
        """It holds nothing."""
