"""Finding pretrained weights for a run: in the Hugging Face cache, by download, or in a file."""

import hashlib
from pathlib import Path

from paretoscope.engine import storage
from paretoscope.engine.data.info import DataInfo
from paretoscope.engine.errors import UserError
from paretoscope.engine.home import home
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.backbones import BACKBONES

SMALLEST_SIDE = 32
"""Unless asked for: on smaller images, loading timm costs more than its networks bring."""
FILE = "model.safetensors"


def weights_of(settings: Settings) -> Path:
    """A copy of the run's own, so that it can go on whatever becomes of the source."""
    return home("backbones") / f"{settings.backbone_digest}.safetensors"


def could_help(settings: Settings, info: DataInfo) -> bool:
    return settings.guided and info.task == "classify" and min(info.size) >= SMALLEST_SIDE


def cached() -> tuple[str, Path] | None:
    """This reads the disk alone."""
    from huggingface_hub import try_to_load_from_cache

    files = ((name, try_to_load_from_cache(f"timm/{name}", FILE)) for name in BACKBONES)
    return next(((name, Path(file)) for name, file in files if isinstance(file, str)), None)


def with_backbone(settings: Settings, info: DataInfo) -> Settings:
    """Without weights the search goes on. A wrong file is refused."""
    found = None
    if settings.pretrained == "download":
        found = _downloaded()
    elif settings.pretrained == "auto":
        found = cached() if could_help(settings, info) else None
    elif settings.pretrained != "none":
        file = Path(settings.pretrained).expanduser()
        found = _identified(file), file
    if found is None:
        return settings
    content = found[1].read_bytes()
    digest = hashlib.sha256(content).hexdigest()[:16]
    settings = settings.model_copy(update={"backbone": found[0], "backbone_digest": digest})
    if not weights_of(settings).exists():
        storage.write_whole(weights_of(settings), content)
    weights_of(settings).touch()  # in use, though no run names it yet
    return settings


def _downloaded() -> tuple[str, Path] | None:
    from huggingface_hub import hf_hub_download

    name = next(iter(BACKBONES))
    if (found := cached()) and found[0] == name:
        return found
    try:
        return name, Path(hf_hub_download(f"timm/{name}", FILE, token=False))
    except Exception:  # the errors of the hub's HTTP client have no base in common with its own
        return found


def _identified(file: Path) -> str:
    """The backbone whose layers the file holds, all of them and in their shapes."""
    from safetensors import SafetensorError, safe_open

    from paretoscope.engine.spaces.pretrained import whole

    try:
        with safe_open(file, "pt") as opened:
            names = opened.keys()
            theirs = {name: tuple(opened.get_slice(name).get_shape()) for name in names}
    except (OSError, SafetensorError) as error:
        raise UserError(
            f"Cannot read pretrained weights from {file} ({error}). "
            "Give auto, download, none, or a safetensors file."
        ) from error
    for name, backbone in BACKBONES.items():
        own = {key: tuple(tensor.shape) for key, tensor in whole(name, 3).state_dict().items()}
        modules = tuple(f"{module}." for module in backbone.stem + backbone.stages)
        used = (key for key in own | theirs if key.startswith(modules) and own.get(key) != ())
        if all(own.get(key) == theirs.get(key) for key in used):
            return name
    known = " or ".join(name.partition(".")[0] for name in BACKBONES)
    raise UserError(f"{file} does not hold the weights of timm's {known}.")
