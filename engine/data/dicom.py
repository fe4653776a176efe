"""DICOM files: grey values in the modality's units with white high, and colours as RGB."""

import io
import warnings

import numpy as np
import pydicom
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import pixel_array
from pydicom.uid import ImplicitVRLittleEndian

from paretoscope.engine.data import limits
from paretoscope.engine.data.page import Page, Pixels, page_of

# Its complaints about malformed fields quote them, and they may be a patient's.
warnings.filterwarnings("ignore", module=r"pydicom\..*")


def dicom_pages(data: bytes, name: str) -> list[Page]:
    dicom = pydicom.dcmread(io.BytesIO(data), force=True)
    if "Rows" not in dicom:
        raise ValueError("this DICOM file holds no picture")
    if "TransferSyntaxUID" not in dicom.file_meta:
        dicom.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian
    count = int(dicom.get("NumberOfFrames") or 1)
    limits.check(name, dicom.Rows * dicom.Columns * count, limits.PIXELS, "pixels")
    frames = pixel_array(dicom)  # YBR comes back as RGB.
    spacing = dicom.get("PixelSpacing") or dicom.get("ImagerPixelSpacing")
    pages = []
    for frame in frames if count > 1 else [frames]:
        page = page_of(_as_shown(frame, dicom))
        if page.depth == "float" and frame.dtype.kind != "f":
            page.depth = "integer"  # A rescale slope does not make it another kind of image.
        page.patient = str(dicom.get("PatientID") or "") or None
        page.pixel_size = float(np.ravel(spacing)[-1]) * 1000 or None if spacing else None
        pages.append(page)
    return pages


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
