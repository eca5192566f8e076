"""Arrays of CuPy and PyTorch stay on the GPU, and obey their streams."""

import gc
import importlib
import json
import os

import numpy as np
import pytest
import voxelsmith as vs
from scipy import ndimage


def library(name, has_gpu):
    if not has_gpu:
        pytest.skip("no GPU")
    is_required = "VOXELSMITH_REQUIRE_GPU" in os.environ
    return importlib.import_module(name) if is_required else pytest.importorskip(name)


@pytest.fixture
def cupy(has_gpu):
    return library("cupy", has_gpu)


@pytest.fixture
def torch(has_gpu):
    return library("torch", has_gpu)


@pytest.mark.parametrize("dtype", "? u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8".split())  # noqa: SIM905
def test_cupy_in_and_out(cupy, blobs, dtype):
    array = (blobs > 300 if dtype == "?" else blobs % 120).astype(dtype)
    for view in (lambda a: a, lambda a: a[::-1, 1::2, 3:].T, lambda a: a[:, :, 1:33]):
        found = vs.median(view(cupy.asarray(array)))
        assert isinstance(found, cupy.ndarray)
        expected = ndimage.median_filter(view(array).astype(float), 3, mode="nearest")
        np.testing.assert_array_equal(found.get(), expected)


@pytest.mark.parametrize("device", ["cuda", "cpu"])
@pytest.mark.parametrize("dtype", "bool uint8 int16 int64 float16 bfloat16 float32 float64".split())  # noqa: SIM905
def test_torch_in_and_out(torch, blobs, dtype, device):
    tensor = torch.tensor(blobs % 120, device=device).to(getattr(torch, dtype)).permute(2, 0, 1)
    expected = ndimage.maximum_filter(tensor.double().cpu().numpy(), 3, mode="nearest")
    found = vs.maximum(tensor.requires_grad_(tensor.is_floating_point()))
    assert found.device == tensor.device
    np.testing.assert_array_equal(found.cpu().numpy(), expected)


def test_the_extremes_of_an_odd_array_are_found_wherever_they_lie(cupy):
    for corner in [(0, 0, 0), (2, 70, 300), (1, 33, 256)]:
        array = cupy.zeros((3, 71, 301), "i4")
        array[corner] = -40000
        array[1, 1, 1] = 20000
        cupy.testing.assert_array_equal(vs.Image(array).cupy(), array)
    with pytest.warns(vs.Notice, match="^2 voxels"):
        vs.Image(cupy.where(array != 0, np.nan, 1))


def test_a_models_labels_enter_a_document_and_results_outlive_it(cupy, torch, blobs):
    doc = vs.Document(blobs, engine="cuda")
    doc.add_labels((doc.image().torch() > 300).long()).dilate()
    labels = doc.labels()
    results = [labels.cupy(), cupy.from_dlpack(labels), cupy.asarray(labels.torch())]
    results.append(cupy.asarray(torch.from_dlpack(doc.image()) > 300))
    del doc, labels
    gc.collect()
    vs.free_memory()
    for found in results[:3]:
        np.testing.assert_array_equal(found.get(), ndimage.binary_dilation(blobs > 300))
    np.testing.assert_array_equal(results[3].get(), blobs > 300)


def test_a_step_waits_for_the_stream_that_writes_its_input(cupy, torch):
    tensor, array = torch.zeros(64, 64, 64, device="cuda"), cupy.zeros((64, 64, 64), "f4")
    vs.maximum(tensor), tensor.fill_(0), array.fill(0), torch.cuda.synchronize()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(10**9)
        assert vs.maximum(tensor.fill_(7)).min() == 7
        torch.cuda._sleep(10**9)
        with cupy.cuda.ExternalStream(stream.cuda_stream):
            array.fill(9)
            assert vs.maximum(array).min() == 9


def test_no_voxel_crosses_to_the_host(cupy, torch, tmp_path):
    def bytes_across(work):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            work()
        profile.export_chrome_trace(str(tmp_path / "trace.json"))
        events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
        copies = [event for event in events if event.get("cat") == "gpu_memcpy"]
        return sum(copy["args"]["bytes"] for copy in copies if "H" in copy["name"].split()[1])

    tensor = torch.rand(256, 256, 256, device="cuda")
    array = cupy.asarray(tensor)

    def on_the_gpu():
        vs.median(tensor), vs.gaussian(array), vs.dilate(array > 0.9)
        doc = vs.Document(tensor).add_labels(tensor > 0.5).gaussian().erode().restore()
        doc.image().torch(), doc.labels().cupy(), cupy.from_dlpack(doc.image())

    assert bytes_across(lambda: vs.Image(tensor).numpy()) >= tensor.nbytes
    assert bytes_across(on_the_gpu) < tensor[0].nbytes


def test_a_thousand_calls_leave_gpu_memory_flat(cupy):
    array = cupy.random.randint(0, 999, (128, 128, 128), "int16")

    def free_after(calls):
        for _ in range(calls):
            vs.median(array), cupy.from_dlpack(vs.Document(array).otsu().labels())
        return cupy.cuda.runtime.memGetInfo()[0]

    assert free_after(50) - free_after(1000) < 16 * array.nbytes
