"""A file's bytes as pages of pixels. Import, evaluation and prediction all decode here."""

import io

import numpy as np
import simplejpeg
from PIL import Image, UnidentifiedImageError

from paretoscope.engine.data import limits
from paretoscope.engine.data.formats.files import File
from paretoscope.engine.data.formats.page import Page, Pixels, page_of, upright
from paretoscope.engine.errors import UserError

Image.MAX_IMAGE_PIXELS = None  # Pillow's limit is below a large micrograph; ours is in `limits`.

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "PPM", "JPEG2000")
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_ORIENTATION = 0x0112


class Unreadable(UserError):
    """A fault in one file, which the user may choose to leave out."""


def pages_of(
    source: File | Page, at_least: tuple[int, int] | None = None, mask: bool = False
) -> list[Page]:
    return decode(source, at_least, mask) if isinstance(source, File) else [source]


def weight_of(source: File | Page) -> int:
    """Bytes, as a guide to the work and memory that decoding takes."""
    return source.size if isinstance(source, File) else source.pixels.size


def decode(file: File, at_least: tuple[int, int] | None = None, mask: bool = False) -> list[Page]:
    """Every page of a file, whatever its extension claims.

    A JPEG is decoded at a fraction of its size where that still gives `at_least` rows and
    columns. With `mask`, palette indices and transparency are kept.
    """
    try:
        data = file.read()
        if not data:
            raise ValueError("the file is empty")
        if data[128:132] == b"DICM" or data[:2] in (b"\x08\0", b"\x02\0"):
            from paretoscope.engine.data.formats.dicom import dicom_pages

            pages = dicom_pages(data, file.name)
        elif data[:4] in _TIFF_STARTS:
            from paretoscope.engine.data.formats.tiff import tiff_pages

            pages = tiff_pages(data, file.name, mask)
        else:
            quick = data[:2] == b"\xff\xd8" and _jpeg_page(data, file.name, at_least)
            pages = [quick] if quick else _pillow_pages(data, file.name, mask)
        if not pages or not all(page.pixels.size for page in pages):
            raise ValueError("it holds no picture")
    except UserError:
        raise
    except UnidentifiedImageError as error:
        raise Unreadable(f"{file.name} cannot be read: it is damaged, or no image") from error
    except Exception as error:  # Decoders raise all kinds on damaged bytes.
        raise Unreadable(f"{file.name} cannot be read: {error}") from error
    if not mask:
        for page in pages:
            page.pixels = _without_alpha(page.pixels)
    return pages


def pillow_page(image: Image.Image, mask: bool, orientation: int = 1) -> Page:
    palette = None
    if image.mode == "P" and mask:
        colours = np.array(image.getpalette() or [], np.uint8).reshape(-1, 3)
        palette = np.pad(colours, ((0, 256 - len(colours)), (0, 0)))
    elif image.mode in ("P", "PA"):
        image = image.convert("RGBA")
    elif image.mode == "1":
        image = image.convert("L")
    elif image.mode not in ("L", "LA", "RGB", "RGBA", "F") and not image.mode.startswith("I"):
        image = image.convert("RGB")
    page = page_of(np.asarray(image), orientation)
    page.palette = palette
    return page


def _jpeg_page(data: bytes, name: str, at_least: tuple[int, int] | None) -> Page | None:
    """The usual JPEG, with a tenth of Pillow's overhead a file. None for inks and flawed files."""
    try:
        height, width, colours, _ = simplejpeg.decode_jpeg_header(data)
        limits.check(name, height * width, limits.PIXELS, "pixels")
        if colours not in ("Gray", "YCbCr", "RGB"):
            return None
        orientation = _orientation(_opened(data)) if data.find(b"Exif\0", 0, 2**18) > 0 else 1
        rows, columns = (at_least or (0, 0))[:: -1 if orientation > 4 else 1]
        # By halves alone, as Pillow does it, so that an exported script reads the same pixels.
        room = min(height // rows, width // columns) if at_least else 1
        factor = next(factor for factor in (8, 4, 2, 1) if factor <= max(1, room))
        rows, columns = (-(-height // factor), -(-width // factor)) if factor > 1 else (0, 0)
        space = "GRAY" if colours == "Gray" else "RGB"
        stored = simplejpeg.decode_jpeg(data, space, min_height=rows, min_width=columns)
    except (ValueError, KeyError):
        return None
    size = (width, height) if orientation > 4 else (height, width)
    return Page(upright(stored, orientation), size, "8-bit", orientation, lossy=True)


def _opened(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data), formats=_FORMATS)


def _orientation(image: Image.Image) -> int:
    orientation = image.getexif().get(_ORIENTATION) if "exif" in image.info else None
    return orientation if orientation in range(1, 9) else 1  # type: ignore[return-value]


def _pillow_pages(data: bytes, name: str, mask: bool) -> list[Page]:
    image = _opened(data)
    kind, orientation = image.format, _orientation(image)
    # A camera's extra JPEG frames are previews and depth maps, not pages.
    frames = 1 if kind == "MPO" else getattr(image, "n_frames", 1)
    limits.check(name, image.width * image.height * frames, limits.PIXELS, "pixels")
    if kind == "PNG" and data[24] == 16 and data[25] != 0:
        from imagecodecs import png_decode  # Pillow would drop the lower 8 bits of each colour.

        return [page_of(png_decode(data), orientation)]
    pages = []
    for frame in range(frames):
        image.seek(frame)
        page = pillow_page(image, mask, orientation)
        page.lossy = kind in ("JPEG", "MPO") or (kind == "WEBP" and b"VP8L" not in data[:64])
        pages.append(page)
    return pages


def _without_alpha(pixels: Pixels) -> Pixels:
    if pixels.shape[2] in (1, 3):
        return pixels
    colour, alpha = pixels[..., :-1], pixels[..., -1:]
    # A drawing in one ink on a clear ground has its whole picture in the alpha channel.
    if alpha.min() != alpha.max() and (colour == colour[0, 0]).all():
        return alpha
    return colour
