"""Pretrained weights, from where they are found to a tuned model. The weights here are random."""

from functools import partial
from time import monotonic

import huggingface_hub
import pytest
import timm
import torch
from safetensors.torch import load, load_file, save_file

from paretoscope.engine.data.importing import import_data
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.inspecting import Inspector
from paretoscope.engine.results.reading import read_run
from paretoscope.engine.search import backbones, records, runs
from paretoscope.engine.search.settings import Settings
from paretoscope.engine.spaces.backbones import BACKBONES
from paretoscope.engine.spaces.pretrained import Pretrained
from paretoscope.engine.training.checkpoints import restore

from drawing import info_of

MOBILE, RESNET = BACKBONES
PHOTOS = info_of(size=(64, 64))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    for name in (MOBILE, RESNET, "resnet10t"):
        save_file(timm.create_model(name).state_dict(), folder / name)
    return folder


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Puts a file where the hub's client would have cached it."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))

    def cache(file):
        repository = tmp_path / f"models--timm--{file.name}"
        for folder in ("refs", "snapshots/abc"):
            (repository / folder).mkdir(parents=True)
        (repository / "refs/main").write_text("abc")
        (repository / "snapshots/abc/model.safetensors").write_bytes(file.read_bytes())

    return cache


@pytest.mark.parametrize(("name", "channels"), [(MOBILE, 3), (RESNET, 1)])
def test_a_cut_backbone_gives_the_maps_that_timm_gives(files, name, channels):
    design = Pretrained(backbone=name, stages=3, channels=channels)
    network = design.build(info_of(channels=channels))
    restore((files / name).read_bytes(), design, network)
    reference, maps = timm.create_model(name).eval(), []
    reference.load_state_dict(load_file(files / name))
    last = reference.get_submodule(BACKBONES[name].stages[2])
    last.register_forward_hook(lambda _, __, output: maps.append(output))
    pixels = torch.randn(2, channels, 40, 40)

    reference(pixels.expand(-1, 3, -1, -1))

    torch.testing.assert_close(network.eval().tuned(pixels), maps[0], atol=1e-4, rtol=1e-3)


def test_nothing_is_downloaded_unasked_and_cached_weights_are_used(files, hub, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", pytest.fail)
    assert backbones.with_backbone(Settings(), PHOTOS).backbone is None
    hub(files / RESNET)
    found = backbones.with_backbone(Settings(), PHOTOS)
    assert found.backbone == RESNET
    assert backbones.weights_of(found).read_bytes() == (files / RESNET).read_bytes()
    for settings, info in (
        (Settings(pretrained="none"), PHOTOS),
        (Settings(method="random"), PHOTOS),
        (Settings(), info_of(size=(28, 28))),
        (Settings(), info_of("segment", (64, 64))),
    ):
        assert backbones.with_backbone(settings, info).backbone is None


def test_a_download_that_fails_leaves_a_search_without_weights(hub):
    assert backbones.with_backbone(Settings(pretrained="download"), PHOTOS).backbone is None


@pytest.mark.parametrize(
    ("name", "cause"), [("resnet10t", "does not hold"), ("absent", "Cannot read"), (".", "Cannot")]
)
def test_a_wrong_file_is_refused(files, name, cause):
    with pytest.raises(UserError, match=cause):
        backbones.with_backbone(Settings(pretrained=str(files / name)), PHOTOS)


def test_a_search_tunes_the_weights_of_a_file(files):
    given = {"generations": 2, "population": 2, "steps": 6}
    info = import_data("digits").info
    settings = Settings(pretrained=str(files / MOBILE), **given).suited_to(info)
    keep_all_weights = partial(records.update, state={"prunable": 99})
    runs.wait(
        runs.create(info, backbones.with_backbone(settings, info), monotonic(), keep_all_weights)
    )
    run = read_run(1)
    assert (run.failures, run.pretrained) == ([], "with a pretrained MobileNetV4")
    model = next(model for model in run.models if model.design["family"] == "pretrained")
    theirs, tuned = load_file(files / MOBILE), load(model.weights())
    change = tuned["tuned.2.0.conv.weight"] - theirs["blocks.0.0.conv.weight"]
    assert 0 < change.abs().max() < 0.01
    inspector = Inspector(model)
    assert len(inspector.feature_maps(inspector.images[0])) == model.design["stages"]
