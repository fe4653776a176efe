"""The built-in data sets, which need no network."""

from paretoscope.engine.data.builtin import synthetic_cells, synthetic_grains
from paretoscope.engine.data.formats.page import Pixels, page_of
from paretoscope.engine.data.layouts.collection import Collection, Item


def sample(name: str) -> Collection:
    if name == "synthetic-grains":
        micrographs, masks = synthetic_grains.generate()
        items = [
            Item(f"micrograph_{n}", page_of(image), masks=((0, page_of(mask)),))
            for n, (image, mask) in enumerate(zip(micrographs, masks, strict=True))
        ]
        return Collection("segment", items, list(synthetic_grains.CLASSES), generated=True)
    if name == "synthetic-cells":
        images, labels = synthetic_cells.generate()
        return _classified("cell", images, labels, list(synthetic_cells.CLASSES), "")
    from sklearn.datasets import load_digits

    digits = load_digits()
    images = (digits.images * (255 / 16)).round().astype("uint8")
    credit = "Handwritten digits by E. Alpaydin and C. Kaynak (UCI), as shipped with scikit-learn"
    return _classified("digit", images, digits.target, [str(n) for n in range(10)], credit)


def _classified(
    noun: str, images: Pixels, labels: Pixels, classes: list[str], credit: str
) -> Collection:
    items = [
        Item(f"{noun}_{n}", page_of(image), classes[label])
        for n, (image, label) in enumerate(zip(images, labels, strict=True))
    ]
    return Collection("classify", items, classes, credit=credit, generated=True)
