"""What import asks when the files can be read in more than one way."""

from collections.abc import Mapping

from paretoscope.engine.data.info import Finding, counted, warning
from paretoscope.engine.data.options import DataOptions, flag
from paretoscope.engine.errors import UserError


class Question(UserError):
    """An ambiguity that one option settles. `choices` maps its values to what each one means."""

    def __init__(self, text: str, option: str, choices: Mapping[str, str]) -> None:
        self.text, self.option, self.choices = text, option, dict(choices)
        lines = [f"  {self._typed(value)}: {meaning}" for value, meaning in choices.items()]
        super().__init__("\n".join([text, *lines]))

    def __reduce__(self) -> tuple[type["Question"], tuple[str, str, dict[str, str]]]:
        return Question, (self.text, self.option, self.choices)

    def answered(self, options: DataOptions, choice: str) -> DataOptions:
        return DataOptions.model_validate(options.model_dump() | {self.option: choice})

    def _typed(self, value: str) -> str:
        if DataOptions.model_fields[self.option].annotation is bool:
            return flag(self.option)
        if value.startswith("-"):
            return f"{flag(self.option)}={value}"
        return f"{flag(self.option)} " + (f'"{value}"' if " " in value else value)


def skipped(faults: list[str], any_left: bool, options: DataOptions) -> list[Finding]:
    """Files that cannot be used are left out only if the user has said so."""
    if not faults:
        return []
    listing = "".join(f"\n- {fault}" for fault in faults[:10])
    listing += f"\n- and {len(faults) - 10:,} more" if len(faults) > 10 else ""
    if not any_left:
        raise UserError(f"None of the images can be used:{listing}")
    files = counted(len(faults), "file")
    if not options.skip_unreadable:
        text = f"{files} cannot be used:{listing}\nRepair or replace them, or go on without:"
        raise Question(text, "skip_unreadable", {"true": "leave these files out"})
    return [warning(f"Left out {files} that cannot be used:{listing}")]
