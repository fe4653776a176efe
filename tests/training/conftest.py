import pytest
import torch

from paretoscope.engine.data.importing import import_data
from paretoscope.engine.training.recipe import Length, Recipe
from paretoscope.engine.training.slices import Slice
from paretoscope.engine.training.tasks import task_on

from drawing import draw_discs
from slicing import CLASSIFIER, SEGMENTER


@pytest.fixture(autouse=True)
def as_in_a_worker():
    task_on.cache_clear()
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(params=["classify", "segment"])
def work(request, tmp_path):
    if request.param == "classify":
        data, design, recipe = "digits", CLASSIFIER, Recipe(batch=64, flips="none")
    else:
        data, design, recipe = str(draw_discs(tmp_path)), SEGMENTER, Recipe(batch=8, flips="all")
    return Slice(import_data(data).info.id, design, recipe, Length(steps=120))
