import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from graphflux._device import Uploader

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
HALVES = torch.tensor([1.5, -2.0, 3e30], dtype=torch.bfloat16)


def upload(device):
    arrays = {
        "x": np.arange(6, dtype=np.float32).reshape(3, 2),
        "ids": np.array([[0, 2**31 - 1], [-1, 5]], np.int32),
        "none": np.empty((2, 0), np.int32),
        "count": np.array([7], np.int32),
        "mask": np.array([True, False]),
        "half": HALVES.view(torch.int16).numpy().view(np.uint16),
    }
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(Uploader(device).upload, arrays, {"ids", "none"}, {"half"}).result()
    return arrays, pending.tensors()


@pytest.mark.parametrize("device", [None, "cpu", "meta", pytest.param("cuda", marks=needs_cuda)])
def test_tensors_arrive_on_the_device_with_ids_widened_and_bfloat16_restored(device):
    arrays, tensors = upload(device)
    expected = {key: torch.tensor(array) for key, array in arrays.items() if key != "half"}
    expected |= {"ids": expected["ids"].long(), "none": expected["none"].long(), "half": HALVES}
    assert tensors.keys() == expected.keys()
    for key, tensor in tensors.items():
        assert tensor.device.type == (device or "cpu")
        assert (tensor.dtype, tensor.shape) == (expected[key].dtype, expected[key].shape)
        assert device == "meta" or torch.equal(tensor.cpu(), expected[key])


def test_a_cpu_tensor_views_its_array_and_keeps_it_alive():
    arrays, tensors = upload(None)
    assert tensors["half"].data_ptr() == arrays["half"].ctypes.data
    array = np.zeros(8, np.float32)
    row = Uploader("cpu").upload({0: array}, set(), set()).tensors()[0][:2]
    assert row.data_ptr() == array.ctypes.data
    alive = weakref.ref(array)
    del array
    gc.collect()
    assert alive() is not None
    del row
    assert alive() is None


def test_a_write_to_a_tensor_never_reaches_a_read_only_array():
    array = np.frombuffer(bytes(8), np.float32)
    Uploader(None).upload({0: array}, set(), set()).tensors()[0].add_(1)
    assert not array.any()


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_refused_at_once(device):
    with pytest.raises(ValueError, match=f"device='{device}'"):
        Uploader(device)


@needs_cuda
def test_cuda_batches_stay_intact_while_their_arrays_and_pinned_memory_are_reused():
    uploader, array, sums = Uploader("cuda"), np.empty(1 << 22, np.int32), []
    with ThreadPoolExecutor(1) as pool, torch.cuda.stream(torch.cuda.Stream()):
        for number in range(50):
            array[:] = number
            tensor = pool.submit(uploader.upload, {0: array}, {0}, set()).result().tensors()[0]
            torch.cuda._sleep(5_000_000)
            sums.append(tensor.sum())
        assert [int(total) for total in sums] == [number << 22 for number in range(50)]
