"""Decode a picture file to what a viewer shows, at no more size than is needed."""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from index.colour import to_editable, to_srgb
from index.errors import UnreadableError

pillow_heif.register_heif_opener()

# Naming the formats keeps a disguised PostScript file away from Ghostscript.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "JPEG2000", "AVIF", "HEIF")
MAX_PIXELS = 250_000_000
MAX_DECODED_PIXELS = 120_000_000  # a JPEG decodes at down to 1/64 of its pixels, so this binds other formats

# Pillow refuses twice its setting, and warns from once.
Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or MAX_PIXELS, MAX_PIXELS // 2)
warnings.filterwarnings("ignore", module=r"PIL\.")  # about size and odd metadata; they name no file

UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # upright, opaque sRGB
    taken: str | None  # YYYY-MM-DD


class PixelBudget:
    """Makes threads wait their turn when together they would decode too many pixels for memory."""

    def __init__(self, pixels: int) -> None:
        self._free = pixels
        self._changed = threading.Condition()

    @contextmanager
    def spend(self, pixels: int) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._free >= pixels)
            self._free -= pixels
        try:
            yield
        finally:
            with self._changed:
                self._free += pixels
                self._changed.notify_all()


_budget = PixelBudget(MAX_DECODED_PIXELS)


def read_picture(source: Path | bytes, side: int) -> Picture:
    """Decode the first frame, reduced as far as leaves its shorter side at least `side` pixels long.

    Raises UnreadableError for bad content, and OSError when the file itself cannot be read.
    """
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        if not file.read(1):
            raise UnreadableError("the file is empty")
        try:
            return _decode(Image.open(file, formats=FORMATS), side)
        except UnidentifiedImageError:
            raise UnreadableError("not a picture in a known format, or its header is damaged") from None
        except Image.DecompressionBombError:
            raise UnreadableError(
                f"over the limit of {MAX_DECODED_PIXELS // 10**6} megapixels ({MAX_PIXELS // 10**6} for JPEG)"
            ) from None
        except Exception as error:  # decoders raise errors of every type on damaged data
            if isinstance(error, OSError) and error.errno:
                raise
            raise UnreadableError(f"damaged picture: {' '.join(str(error).split())}") from error


def _decode(image: Image.Image, side: int) -> Picture:
    image.draft(None, (side, side))
    pixels = image.width * image.height
    if pixels > MAX_DECODED_PIXELS:
        raise Image.DecompressionBombError
    with _budget.spend(pixels):
        image.load()
        orientation, taken = _camera_notes(image)
        profile = image.info.get("icc_profile")
        small = _reduced(to_editable(image), side)
        image.close()
    small = to_srgb(small, profile)
    small.info = {}
    return Picture(small.transpose(UPRIGHT[orientation]) if orientation in UPRIGHT else small, taken)


def _reduced(image: Image.Image, side: int) -> Image.Image:
    """Reduce in strips: Pillow would otherwise copy the whole picture to premultiply its alpha."""
    factor = max(1, min(image.size) // side)
    small = Image.new(image.mode, (-(-image.width // factor), -(-image.height // factor)))
    for top in range(0, image.height, 128 * factor):
        strip = image.crop((0, top, image.width, min(top + 128 * factor, image.height)))
        small.paste(strip.reduce(factor), (0, top // factor))
    return small


def _camera_notes(image: Image.Image) -> tuple[int | None, str | None]:
    orientation = taken = None
    with suppress(Exception):  # viewers show a picture whatever state its EXIF block is in
        exif = image.getexif()
        orientation = exif.get(ExifTags.Base.Orientation)
        time = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal, "")
        if day := re.match(r"([12]\d{3})\D(\d\d)\D(\d\d)", time):
            taken = "-".join(day.groups())
    return orientation, taken


def to_jpeg(image: Image.Image, longest: int, quality: int = 85) -> bytes:
    """A JPEG without metadata, at most `longest` pixels a side."""
    image = image.copy()
    image.thumbnail((longest, longest), Image.Resampling.HAMMING)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()
