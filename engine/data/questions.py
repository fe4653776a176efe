"""What import asks when the files can be read in more than one way."""

from collections.abc import Mapping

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
