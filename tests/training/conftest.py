import pytest
import torch

from paretoscope.engine.training.tasks import task_on


@pytest.fixture(autouse=True)
def as_in_a_worker():
    task_on.cache_clear()
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
