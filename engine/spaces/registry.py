"""Every family of designs. A new one is a file and a line here."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from paretoscope.engine.data.info import DataInfo, Task
from paretoscope.engine.spaces.compact import Compact, CompactSpace
from paretoscope.engine.spaces.design import Choices, Design, Designs
from paretoscope.engine.spaces.pretrained import Pretrained, PretrainedSpace
from paretoscope.engine.spaces.published.adamo import Adamo, AdamoSpace
from paretoscope.engine.spaces.published.autoencoder import Autoencoder, AutoencoderSpace
from paretoscope.engine.spaces.published.baselines import Baseline, BaselineSpace
from paretoscope.engine.spaces.published.cell import Cells, CellSpace
from paretoscope.engine.spaces.published.channel_groups import ChannelGroups, ChannelGroupsSpace
from paretoscope.engine.spaces.published.layer_list import LayerList
from paretoscope.engine.spaces.published.layer_list_space import LayerListSpace
from paretoscope.engine.spaces.published.stacked import Stacked, StackedSpace
from paretoscope.engine.spaces.published.supernet import Supernet, SupernetSpace
from paretoscope.engine.spaces.unet import UNet, UNetSpace


class Family(NamedTuple):
    task: Task | None
    """None where it differs from design to design."""
    design: type[Design]
    space: Callable[[DataInfo, Choices], Designs]
    """Gives a `Space` where strategies can search the family."""


FAMILIES = {
    "compact": Family("classify", Compact, CompactSpace),
    "unet": Family("segment", UNet, UNetSpace),
    "pretrained": Family("classify", Pretrained, PretrainedSpace),
    "adamo": Family("segment", Adamo, AdamoSpace),
    "channel-groups": Family("classify", ChannelGroups, ChannelGroupsSpace),
    "single-path": Family("classify", Cells, CellSpace),
    "supernet": Family("classify", Supernet, SupernetSpace),
    "ga-cnn": Family("classify", LayerList, LayerListSpace),
    "autoencoder": Family("classify", Autoencoder, AutoencoderSpace),
    "tvcae": Family("classify", Stacked, StackedSpace),
    "baseline": Family(None, Baseline, BaselineSpace),
}


def read_design(stored: Mapping[str, Any]) -> Design:
    return FAMILIES[stored["family"]].design.model_validate(stored)
