"""Folders of PNG, BMP and JPEG slices written by Pillow, and SkyScan's logs."""

import numpy as np
import pytest
from PIL import Image

VALUES = np.random.default_rng(0).integers(0, 256, (4, 10, 13)).astype("uint8")
LOG = """[System]
Scanner=SkyScan1272
Camera Pixel Size (um)=7.4
[Acquisition]
Data directory=D:\\M\xfcller
Image Pixel Size (um)=4.5
[Reconstruction]
Result File Type=BMP
Result Image Width (pixels)=13
Result Image Height (pixels)=10
Pixel Size (um)={}
Section to Section Step={}
"""


def with_palette(indices, palette):
    picture = Image.fromarray(indices)
    picture.putpalette(np.asarray(palette, "uint8").tobytes())
    return picture


KINDS = {
    "grey": lambda v: (Image.fromarray(v), v),
    "rgb": lambda v: (Image.fromarray(v).convert("RGB"), v),
    "rgba": lambda v: (Image.fromarray(v).convert("RGBA"), v),
    "bits": lambda v: (Image.fromarray(v > 99), v > 99),
    "greys": lambda v: (
        with_palette(v % 3, [[9] * 3, [0] * 3, [70] * 3]),
        np.array([9, 0, 70])[v % 3],
    ),
    "mask": lambda v: (with_palette(v % 3, [[0] * 3, [255, 0, 0], [0, 255, 0]]), v % 3),
}


@pytest.fixture
def write(tmp_path):
    def save(pattern, pictures=None, step=1):
        (tmp_path / "in").mkdir(exist_ok=True)
        for k, picture in enumerate(pictures or map(Image.fromarray, VALUES)):
            picture.save(tmp_path / "in" / pattern.format(8 + step * k))
        return tmp_path / "in"

    return save


@pytest.mark.parametrize("suffix", ["png", "bmp"])
@pytest.mark.parametrize("kind", KINDS)
def test_values(volumes, write, kind, suffix):
    pictures, expected = zip(*map(KINDS[kind], VALUES), strict=True)
    assert np.array_equal(volumes(write("s{}." + suffix, pictures)), [expected])


def test_16_bits_and_opening_one_slice(volumes, write):
    values = VALUES.astype("uint16") * 251
    assert np.array_equal(
        volumes(write("s{}.png", list(map(Image.fromarray, values))) / "s10.png"), [values]
    )


@pytest.mark.parametrize("kind", ["grey", "rgb"])
def test_jpeg(volumes, write, kind):
    folder = write("s{}.jpg", [KINDS[kind](pixels)[0] for pixels in VALUES])
    expected = [Image.open(folder / f"s{k}.jpg").convert("L") for k in range(8, 12)]
    assert np.abs(volumes(folder)[0].astype(int) - expected).max() <= 1


@pytest.mark.parametrize("suffix", ["png", "bmp", "jpg"])
@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "truncated|decoded"), ("size", "unlike"), ("colour", "colour")]
)
def test_a_bad_slice_is_named(cli, write, suffix, fault, message):
    file = write("s{}." + suffix) / f"s10.{suffix}"
    if fault == "cut":
        file.write_bytes(file.read_bytes()[:-40])
    else:
        Image.fromarray(VALUES[0, 1:] if fault == "size" else VALUES[:3].transpose(1, 2, 0)).save(
            file
        )
    said = cli("info", "in", status=1).stderr
    assert file.name in said and any(word in said for word in message.split("|"))


@pytest.mark.parametrize("log", ["bone_rec.log", "bone_rec_.LOG", "renamed.log"])
@pytest.mark.parametrize(("pixel", "step"), [("9.00000", 1), ("9,0", 2)])
def test_the_spacing_comes_from_the_log(listed, write, log, pixel, step):
    folder = write("bone_rec_{:04}.bmp", step=step)
    Image.fromarray(VALUES[0]).save(folder / "bone_rec_spr.bmp")
    (folder / log).write_text(LOG.format(pixel, step), "latin-1", newline="\r\n")
    [info] = listed("in")
    assert info["spacingKnown"] and info["spacing"] == pytest.approx([0.009, 0.009, 0.009 * step])


def test_projections_are_listed_beside_the_slices_and_get_no_spacing(listed, write):
    write("bone{:04}.tif", [Image.fromarray(pixels[1:]) for pixels in VALUES])
    folder = write("bone_rec{:04}.bmp")
    for name in ("bone.log", "bone_rec.log"):
        (folder / name).write_text(LOG.format(9, 1), "latin-1")
    assert [info["spacingKnown"] for info in listed("in")] == [False, True]


@pytest.mark.parametrize(
    ("pixel", "encoding", "cause"), [(9, "utf-16", "UTF-16"), ("n/a", "utf-8", "n/a")]
)
def test_an_unreadable_log_is_reported(listed, write, pixel, encoding, cause):
    (write("a_rec{}.bmp") / "a_rec.log").write_text(LOG.format(pixel, 1), encoding)
    [info] = listed("in")
    assert not info["spacingKnown"] and cause in " ".join(info["notices"])


@pytest.mark.parametrize(("size", "known"), [((26, 20), False), ((13, 15), True), ((40, 11), True)])
def test_a_log_of_other_slices_serves_for_a_crop_but_not_for_a_resize(listed, write, size, known):
    log = LOG.format(9, 1).replace("=13", f"={size[0]}").replace("=10", f"={size[1]}")
    (write("a_rec{}.bmp") / "a_rec.log").write_text(log, "latin-1")
    [info] = listed("in")
    assert info["spacingKnown"] == known
    assert ("resized" in " ".join(info["notices"])) != known
