"""The batching that a GPU gets, here on the CPU."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from spanwise.learning.encoders.batcher import Batcher
from spanwise.learning.encoders.encoder import Encoder

from helpers import save_tiny_encoder


@pytest.mark.parametrize(("half", "tolerance"), [(False, 1e-5), (True, 2e-2)])
def test_a_gathered_window_gets_the_states_that_it_gets_alone(tmp_path, half, tolerance):
    encoder = Encoder.pretrained(str(save_tiny_encoder(tmp_path)), dropout=0)[0].eval()
    windows = [torch.arange(length)[None] % 9 for length in (5, 30, 64, 7, 7, 12)]

    @torch.no_grad()
    def encode(ids):
        return encoder(ids, 0 * ids, segments=(ids > 4).long())

    alone = list(map(encode, windows))
    encoder.batch_calls(half=half)
    sizes = []
    encoder.transformer.register_forward_hook(lambda _, __, out: sizes.append(len(out[0])))
    with ThreadPoolExecutor(len(windows)) as pool:
        encoder.batcher._busy = True
        together = pool.map(encode, windows)
        while len(encoder.batcher._waiting) < len(windows):
            time.sleep(0.01)
        encoder.batcher._release()
        torch.testing.assert_close(list(together), alone, atol=tolerance, rtol=0)
    assert sizes == [len(windows)]


def test_a_failure_reaches_the_caller_and_the_next_call_works():
    faults = [MemoryError("full")]

    def encode(embedded, *_):
        if faults:
            raise faults.pop()
        return embedded + 1

    gather = Batcher(encode, longest=512, half=False)
    with pytest.raises(MemoryError):
        gather(torch.zeros(70, 2), None)
    assert gather(torch.zeros(70, 2), None).tolist() == [[1, 1]] * 70
