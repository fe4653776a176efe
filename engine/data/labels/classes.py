"""From the labels that the files have to a data set's classes: renamed, merged or left out."""

import re
from collections.abc import Iterable, Sequence

from PIL import ImageColor

from paretoscope.engine.data.info import DataInfo, some
from paretoscope.engine.data.options import DataOptions
from paretoscope.engine.errors import UserError

BACKGROUND, FOREGROUND = "background", "foreground"
LEFT_OUT = -1
LAYOUTS = (
    "Put the images in a folder a class, add a table (CSV or xlsx) of file names and labels, "
    "or put a folder masks beside a folder images."
)


def in_order(names: Iterable[str]) -> list[str]:
    """Alphabetical, with 2 before 10."""

    def key(name: str) -> tuple[list[str], str]:
        parts = re.split(r"([0-9]+)", name.casefold())
        return [part.zfill(20) if part.isdigit() else part for part in parts], name

    return sorted(set(names), key=key)


def settle_classes(
    labels: Sequence[str], options: DataOptions, mask_values: bool = False
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The classes, and each label's class number or `LEFT_OUT`.

    With `mask_values` the labels are bare numbers or colours, which get plain names if two.
    """
    names = {label: label for label in labels}
    if mask_values and len(labels) == 2:
        names = dict(zip(labels, (BACKGROUND, FOREGROUND), strict=True))
    left_out = {label for typed in options.leave_out for label in _meant(typed, names)}
    order = list(names.values())
    if options.foreground is not None:
        typed = options.foreground
        if mask_values and len(labels) == 2 and typed in {"1", "255"} - set(labels):
            typed = FOREGROUND  # A one-bit mask is 0 and 1 to some programs, 0 and 255 to others.
        parts = [typed] if typed in names or typed in order else typed.split(",")
        chosen = [label for part in parts for label in _meant(part, names)]
        found = FOREGROUND if mask_values or len(chosen) > 1 else chosen[0]
        rest = BACKGROUND if found != BACKGROUND else "rest"
        names = {label: found if label in chosen else rest for label in labels}
        order = [rest, found]
    renamed = {
        label: new.strip() for old, new in options.rename.items() for label in _meant(old, names)
    }
    if "" in renamed.values():
        raise UserError("A class cannot be renamed to nothing. To drop one, use --leave-out.")
    kept = sorted((x for x in labels if x not in left_out), key=lambda x: order.index(names[x]))
    names |= renamed
    classes = tuple(dict.fromkeys(names[label] for label in kept))
    if len(classes) < 2:
        what = f"only one class, {classes[0]}" if classes else "no class"
        edited = left_out or renamed or options.foreground
        advice = "Masks must mark something." if mask_values else LAYOUTS
        raise UserError(
            f"The data has {what}, and a network needs two or more to tell apart. "
            + ("Leave out or merge fewer." if edited else advice)
        )
    numbers = {name: number for number, name in enumerate(classes)}
    return classes, {x: LEFT_OUT if x in left_out else numbers[names[x]] for x in labels}


def match_classes(
    labels: Sequence[str], like: DataInfo, options: DataOptions, mask_values: bool = False
) -> dict[str, int]:
    """Each label's number among the classes of `like`, by name."""
    known = {name: n for n, name in enumerate(like.classes)} | like.reading.labels
    if options.foreground is not None and len(like.classes) == 2:
        return settle_classes(labels, options, mask_values)[1]
    names = {label: label for label in labels}
    left_out = {label for typed in options.leave_out for label in _meant(typed, names)}
    names |= {label: new for old, new in options.rename.items() for label in _meant(old, names)}
    loosely = {name.casefold(): number for name, number in known.items()}
    numbers = {
        label: LEFT_OUT if label in left_out else known.get(name, loosely.get(name.casefold()))
        for label, name in names.items()
    }
    unknown = [label for label, number in numbers.items() if number is None]
    if unknown and mask_values and len(labels) == 2 and len(like.reading.labels) == 2:
        return dict(zip(labels, like.reading.labels.values(), strict=True))  # 0/1 for 0/255.
    if unknown:
        raise UserError(
            f"The model does not know the class {some(unknown)}. Its classes are "
            f"{some(like.classes, 20)}. Match them with --rename OLD=NEW, or use --leave-out."
        )
    return {label: number for label, number in numbers.items() if number is not None}


def _meant(typed: str, names: dict[str, str]) -> list[str]:
    """The labels that the user means by a label, a class name or a colour's name."""
    typed = typed.strip()
    if typed in names:
        return [typed]
    spellings = {typed.casefold()}
    if typed.casefold() in ImageColor.colormap:
        red, green, blue = ImageColor.getrgb(typed)[:3]
        spellings.add(str(red) if red == green == blue else f"#{red:02x}{green:02x}{blue:02x}")
    found = [x for x, name in names.items() if spellings & {x.casefold(), name.casefold()}]
    if not found:
        raise UserError(f"There is no class '{typed}'. The data has {some(list(names), 20)}.")
    return found
