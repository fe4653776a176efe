"""How much import takes on. Anything past these is refused before it is decoded."""

from paretoscope.engine.errors import UserError

PIXELS = 500_000_000
"""In one file, over all its pages."""
FILES = 2_000_000
UNPACKED_BYTES = 200 * 10**9
"""Of a zip or npz."""
FILE_BYTES = 4 * 10**9
TABLE_BYTES = 10**9
"""Of a label table or an annotation file."""
MASK_CLASSES = 254


def check(what: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise UserError(
            f"{what} holds {amount:,} {unit}, and the limit is {limit:,}. "
            "Divide it into smaller parts."
        )
