"""A data set in plain words, for the command line and the dashboard alike."""

from paretoscope.engine.data.info import DataInfo, counted


def headline(info: DataInfo) -> str:
    images = counted(sum(info.splits.values()), "image")
    if info.task == "classify":
        return f"{images} to sort into {len(info.classes)} classes."
    return f"{images} with masks of {len(info.classes)} classes, to segment."


def details(info: DataInfo) -> str:
    train, val, test = (f"{info.splits[split]:,}" for split in ("train", "val", "test"))
    sizes = " to ".join(dict.fromkeys(_size(size) for size in info.file_sizes or [info.size]))
    pixels = f"{'Grey' if info.channels == 1 else 'Colour'}, {sizes} pixels"
    if info.task == "classify" and set(info.file_sizes) - {info.size}:
        pixels += f", used at {_size(info.size)}"
    if info.reading.pixel_size:
        pixels += f", {info.reading.pixel_size:.3g} µm a pixel in the originals"
    if info.reading.depth != "8-bit":
        low, high = info.reading.ranges[info.reading.depth]
        pixels += f", with values from {low:g} to {high:g}"
    return f"{train} to train on, {val} to compare networks, {test} for the final test. {pixels}."


def _size(size: tuple[int, int]) -> str:
    return f"{size[1]}×{size[0]}"
