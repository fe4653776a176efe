"""Every family of designs. A new one is a file and a line here.

Their code is loaded on first use, so that forms and commands can list them without torch.
"""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from paretoscope.engine.data.info import DataInfo, Task

if TYPE_CHECKING:
    from paretoscope.engine.spaces.design import Choices, Design, Designs


class Family(NamedTuple):
    task: Task | None
    """None where it differs from design to design."""
    design_class: str
    space_class: str
    """Both as `module:Class`, below this folder."""
    offered: bool = True
    """As a `--space`. False for one that only serves another."""

    @property
    def design(self) -> "type[Design]":
        return cast("type[Design]", resolve_name(f"{__package__}.{self.design_class}"))

    @property
    def space(self) -> "Callable[[DataInfo, Choices], Designs]":
        """Gives a `Space` where strategies can search the family."""
        found = resolve_name(f"{__package__}.{self.space_class}")
        return cast("Callable[[DataInfo, Choices], Designs]", found)


def _published(task: Task | None, design: str, space: str, offered: bool = True) -> Family:
    return Family(task, f"published.{design}", f"published.{space}", offered)


FAMILIES = {
    "compact": Family("classify", "compact:Compact", "compact:CompactSpace"),
    "unet": Family("segment", "unet:UNet", "unet:UNetSpace"),
    "pretrained": Family("classify", "pretrained:Pretrained", "pretrained:PretrainedSpace", False),
    "adamo": _published("segment", "adamo:Adamo", "adamo:AdamoSpace"),
    "channel-groups": _published(
        "classify", "channel_groups:ChannelGroups", "channel_groups:ChannelGroupsSpace"
    ),
    "single-path": _published("classify", "cell:Cells", "cell:CellSpace"),
    "supernet": _published("classify", "supernet:Supernet", "supernet:SupernetSpace", False),
    "ga-cnn": _published("classify", "layer_list:LayerList", "layer_list_space:LayerListSpace"),
    "autoencoder": _published(
        "classify", "autoencoder:Autoencoder", "autoencoder:AutoencoderSpace", False
    ),
    "tvcae": _published("classify", "stacked:Stacked", "stacked:StackedSpace"),
    "baseline": _published(None, "baselines:Baseline", "baselines:BaselineSpace", False),
}


def read_design(stored: Mapping[str, Any]) -> "Design":
    return FAMILIES[stored["family"]].design.model_validate(stored)
