"""DICOM files: grey values in the modality's units with white high, and colours as RGB."""

import io
import warnings
from collections.abc import Callable

import imagecodecs
import numpy as np
import pydicom
from pydicom import uid
from pydicom.encaps import generate_frames
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut, convert_color_space
from pydicom.pixels.utils import pixel_array

from paretoscope.engine.data import limits
from paretoscope.engine.data.formats.page import Page, Pixels, page_of

# Its complaints about malformed fields quote them, and they may be a patient's.
warnings.filterwarnings("ignore", module=r"pydicom\..*")

_DECODERS: dict[str, Callable[[bytes], Pixels]] = {
    **dict.fromkeys((uid.JPEGLossless, uid.JPEGLosslessSV1), imagecodecs.jpeg8_decode),
    **dict.fromkeys((uid.JPEGLSLossless, uid.JPEGLSNearLossless), imagecodecs.jpegls_decode),
}
"""Hospital archives' usual lossless packings, for which pydicom would need further plug-ins."""


def dicom_pages(data: bytes, name: str) -> list[Page]:
    dicom = pydicom.dcmread(io.BytesIO(data), force=True)
    if "Rows" not in dicom:
        raise ValueError("this DICOM file holds no picture")
    if "TransferSyntaxUID" not in dicom.file_meta:
        dicom.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    count = int(dicom.get("NumberOfFrames") or 1)
    limits.check(name, dicom.Rows * dicom.Columns * count, limits.PIXELS, "pixels")
    frames = _frames(dicom, count)
    spacing = dicom.get("PixelSpacing") or dicom.get("ImagerPixelSpacing")
    pages = []
    for frame in frames:
        page = page_of(_as_shown(frame, dicom))
        if page.depth == "float" and frame.dtype.kind != "f":
            page.depth = "integer"  # A rescale slope does not make it another kind of image.
        page.patient = str(dicom.get("PatientID") or "") or None
        page.pixel_size = float(np.ravel(spacing)[-1]) * 1000 or None if spacing else None
        pages.append(page)
    return pages


def _frames(dicom: pydicom.Dataset, count: int) -> list[Pixels]:
    """Stored values, with YBR as RGB."""
    decoder = _DECODERS.get(dicom.file_meta.TransferSyntaxUID)
    if decoder is None:
        array = pixel_array(dicom)
        return list(array) if count > 1 else [array]
    frames = [decoder(frame) for frame in generate_frames(dicom.PixelData, number_of_frames=count)]
    if dicom.PhotometricInterpretation == "YBR_FULL":
        return [convert_color_space(frame, "YBR_FULL", "RGB") for frame in frames]
    if dicom.PixelRepresentation:  # JPEG knows no sign, so the top stored bit has to become one.
        half = 1 << (dicom.BitsStored - 1)
        return [((frame.astype(np.int32) + half) & (2 * half - 1)) - half for frame in frames]
    return frames


def _as_shown(frame: Pixels, dicom: pydicom.Dataset) -> Pixels:
    kind = dicom.PhotometricInterpretation
    if kind == "PALETTE COLOR":
        colours = apply_color_lut(frame, dicom)
        deep = colours.dtype.itemsize > 1 and colours.max() > 255
        return (colours >> 8 if deep else colours).astype(np.uint8)
    if frame.ndim == 3:
        return frame
    if kind == "MONOCHROME1":
        frame = (-1 if dicom.PixelRepresentation else 2**dicom.BitsStored - 1) - frame
    rescaled = dicom.get("RescaleSlope") not in (None, 1) or dicom.get("RescaleIntercept")
    if rescaled or "ModalityLUTSequence" in dicom:
        return apply_modality_lut(frame, dicom).astype(np.float32)
    return frame
