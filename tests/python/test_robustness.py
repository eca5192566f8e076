"""Wrong calls, threads, interruption and memory."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import nibabel
import numpy as np
import pytest
import voxelsmith as vs
from scipy import ndimage

CUBE = np.arange(60).reshape(3, 4, 5)

WRONG_CALLS = [
    (lambda: vs.median(CUBE.astype(complex)), "real numbers"),
    (lambda: vs.median(CUBE.astype(str)), "real numbers"),
    (lambda: vs.median(None), "NoneType"),
    (lambda: vs.median([[1], [2, 3]]), "array"),
    (lambda: vs.median(CUBE[None, None].repeat(2, 0)), "dimensions|axes"),
    (lambda: vs.median(CUBE[:0]), "one has 0"),
    (lambda: vs.median(np.full((2, 2, 2), np.nan)), "finite"),
    (lambda: vs.median(np.broadcast_to(np.uint8(1), (2**40, 2, 2))), "1 to 32767 voxels"),
    (lambda: vs.median(CUBE, radius=-1), "radius"),
    (lambda: vs.median(CUBE, radius=np.nan), "radius"),
    (lambda: vs.median(CUBE, radius=[1, 2]), "radius"),
    (lambda: vs.median(CUBE, radius="1mm"), "spacing"),
    (lambda: vs.median(CUBE, radius="1vox\ninvert"), "radius"),
    (lambda: vs.median(CUBE, engine="tpu"), "engine"),
    (lambda: vs.fill_holes(CUBE[0]), "single slice"),
    (lambda: vs.dilate(CUBE - 9), "negative"),
    (lambda: vs.dilate(CUBE / 7), "fractions"),
    (lambda: vs.mask(CUBE, labels=CUBE[1:]), "the labels are"),
    (lambda: vs.grow(CUBE, seed=(99, 0, 0)), "seed"),
    (lambda: vs.grow(CUBE, seed=(1, 1)), "seed"),
    (lambda: vs.Image(CUBE, spacing=(1, 0, 1)), "spacing"),
    (lambda: vs.Image(CUBE, spacing=(1, 1)), "spacing"),
    (lambda: vs.Image(CUBE, direction=np.zeros(9)), "direction"),
    (lambda: vs.Image(CUBE, origin=(0, np.inf, 0)), "origin"),
    (lambda: vs.Image(CUBE).save("/no/such/folder/a.nii"), "/no/such"),
    (lambda: vs.Image(CUBE).save("a.unknown"), "unknown"),
    (lambda: vs.open("no-such-scan.nii"), "no-such-scan"),
    (lambda: vs.open(__file__), "test_robustness"),
    (lambda: vs.open("mask.nii", radius=2), "takes no radius"),
    (lambda: vs.Document(CUBE).image("pet"), "pet"),
    (lambda: vs.Document(CUBE).labels(3), "label 3"),
    (lambda: vs.Document(CUBE).table(columns=["girth"]), "girth"),
    (lambda: vs.Document(CUBE).add_image("a b", CUBE), "name an image"),
    (lambda: vs.Document(CUBE).add_labels(CUBE[1:]), "shape"),
    (lambda: vs.Document(CUBE).steps.append("blur"), "blur"),
    (lambda: vs.Document(CUBE).save("work.nii"), "vxs"),
    (lambda: setattr(vs.Document(CUBE).median().steps[0], "sigma", 2), "sigma"),
]


@pytest.mark.parametrize(("call", "cause"), WRONG_CALLS)
def test_a_wrong_call_names_the_cause(call, cause):
    with pytest.raises(vs.Error, match=cause):
        call()


def test_advice_for_the_command_line_is_given_for_python_too(tmp_path):
    nibabel.Nifti1Image(np.ones((4, 4, 4, 2), np.int16), np.eye(4)).to_filename(tmp_path / "4d.nii")
    with pytest.raises(vs.UsageError, match="--volume") as caught:
        vs.open(tmp_path / "4d.nii")
    notes = ["In Python, --volume is the argument volume=."]
    assert caught.value.__notes__ == notes
    assert pickle.loads(pickle.dumps(caught.value)).__notes__ == notes
    assert vs.open(tmp_path / "4d.nii", volume=2).shape == (4, 4, 4)


def test_a_failed_change_leaves_the_document_as_it_was(blobs, engine):
    doc = vs.Document(blobs, engine=engine).threshold(min=300).crop(label=1)
    recipe = doc.recipe()
    with pytest.raises(vs.Error):
        doc.steps[0].min = 9999
    assert doc.recipe() == recipe
    np.testing.assert_array_equal(doc.labels(), blobs >= 300)


def test_a_step_that_changes_nothing_is_a_notice_at_the_callers_line(blobs):
    with pytest.warns(vs.Notice) as caught:
        vs.Document(blobs).median(radius=0.1)
    assert caught[0].filename == __file__


def test_two_threads_use_two_documents(blobs, engine):
    def sweep(array):
        doc = vs.Document(array, engine=engine).median().threshold(min=0)
        smooth = ndimage.median_filter(array, 3, mode="nearest")
        for least in range(-200, 200, 4):
            doc.steps[1].min = least
            np.testing.assert_array_equal(doc.labels(), smooth >= least)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(sweep, [blobs, -blobs[::2]]))


def test_ctrl_c_stops_long_work_and_leaves_the_document_unchanged():
    noise = np.random.default_rng(0).normal(size=(150, 200, 200)).astype("f4")
    doc = vs.Document(noise, engine="cpu").threshold(min=0)
    started, fractions = threading.Event(), []

    # This thread can run during the step only if the step has released the GIL.
    def press():
        started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()
    vs.set_progress(lambda title, fraction: (fractions.append(fraction), started.set()))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            doc.nlm(strength=1, search=7)
    finally:
        vs.set_progress("auto")
        signal.signal(signal.SIGINT, before)
    assert 0 <= max(fractions) < 0.5
    assert len(doc.steps) == 1
    np.testing.assert_array_equal(doc.image(), noise)
    assert doc.table()["voxels"] == (noise >= 0).sum()


GROWTH = """
import resource, sys, numpy as np, voxelsmith as vs
array = np.random.default_rng(0).integers(0, 999, (48, 64, 64), "int16")
def calls(count):
    for least in range(count):
        vs.maximum(array, engine=sys.argv[1])
        vs.Document(array, engine=sys.argv[1]).threshold(min=least % 900).labels().numpy()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
warm = calls(100)
print(calls(1000) - warm)
"""


def test_a_thousand_calls_leave_memory_flat(package_env, engine):
    done = subprocess.run(
        [sys.executable, "-c", GROWTH, engine], env=package_env, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert int(done.stdout) < 4000  # in kB, where each array takes 393


def test_the_package_loads_no_qt_or_opengl(package_env):
    code = "import voxelsmith; print(open('/proc/self/maps').read())"
    maps = subprocess.check_output([sys.executable, "-c", code], env=package_env, text=True)
    assert "_core" in maps
    assert not [name for name in ("libQt", "libGL", "libEGL", "libcuda") if name in maps]
