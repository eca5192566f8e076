"""Arrays and other libraries' images come in and go out whole."""

import gc
import operator

import nibabel
import numpy as np
import pytest
import SimpleITK
import voxelsmith as vs
from scipy import ndimage
from scipy.spatial.transform import Rotation

TYPES = "? u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8 g >i2 >f8".split()  # noqa: SIM905
LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda array: array[::-1, :, ::-1],
    "strided": lambda array: array[1::2, ::3, 1::2],
    "transposed": lambda array: array.transpose(2, 0, 1),
    "broadcast": lambda array: np.broadcast_to(array[0], array.shape),
    "field": lambda array: np.rec.fromarrays([array.astype("u1"), array])["f1"],
    "slice": lambda array: array[3],
    "voxel": lambda array: array[:1, :1, :1],
}


@pytest.mark.parametrize("dtype", TYPES)
def test_each_real_type_is_filtered_as_by_scipy(blobs, engine, dtype):
    array = (blobs > 300 if dtype == "?" else blobs % 120).astype(dtype)
    expected = ndimage.median_filter(array.astype(float), 3, mode="nearest")
    np.testing.assert_array_equal(vs.median(array, radius=1, engine=engine), expected)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "f4"])
def test_the_whole_range_of_a_type_comes_back(dtype):
    limits = np.finfo(dtype) if dtype == "f4" else np.iinfo(dtype)
    array = np.array([[[limits.min, 0, 1, limits.max]]], dtype)
    found = vs.Image(array).numpy()
    assert found.dtype == dtype
    np.testing.assert_array_equal(found, array)


def test_wide_integers_in_a_narrow_range_stay_exact(blobs):
    array = blobs.astype("i8") + 10**12
    np.testing.assert_array_equal(
        vs.maximum(array), ndimage.maximum_filter(blobs, 3, mode="nearest").astype("i8") + 10**12
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_strides_give_the_same_result(blobs, engine, layout):
    array = LAYOUTS[layout](blobs)
    expected = ndimage.minimum_filter(array, 3, mode="nearest")
    np.testing.assert_array_equal(vs.minimum(array, engine=engine), expected, strict=True)


def test_a_gaussian_of_floats_is_scipys(blobs, engine):
    array = blobs / np.float32(7)
    expected = ndimage.gaussian_filter(array, (0.5, 1, 2), mode="nearest")
    found = vs.gaussian(array, sigma="1mm", spacing_mm=(0.5, 1, 2), engine=engine)
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_a_mask_stays_a_mask_unless_its_parts_are_numbered(blobs, engine):
    mask = blobs > 530
    np.testing.assert_array_equal(
        vs.dilate(mask, engine=engine), ndimage.binary_dilation(mask), strict=True
    )
    assert vs.split(mask, engine=engine).max() == ndimage.label(mask)[1] > 1
    np.testing.assert_allclose(
        vs.distance(mask, engine=engine), ndimage.distance_transform_edt(mask), atol=1e-4
    )
    np.testing.assert_array_equal(
        vs.dilate(255 * mask.astype("u1")), 255 * ndimage.binary_dilation(mask)
    )


def test_nan_and_masked_voxels_are_missing(blobs):
    masked = np.ma.masked_greater(blobs, 550)
    with pytest.warns(vs.Notice, match="missing"):
        doc = vs.Document(masked).region()
    assert doc.table()["mean"] == pytest.approx(masked.mean())


def test_results_outlive_their_document_and_share_no_memory(blobs, engine):
    source = blobs.copy()
    doc = vs.Document(source, engine=engine).threshold(min=300)
    image, labels = doc.image(), doc.labels()
    source[:] = 0
    image.numpy()[:] = 0
    doc.invert().erode()
    del doc
    gc.collect()
    np.testing.assert_array_equal(image, blobs)
    np.testing.assert_array_equal(labels, blobs >= 300)


def test_dlpack_exports_host_memory(blobs):
    np.testing.assert_array_equal(np.from_dlpack(vs.Image(blobs)), blobs)


@pytest.fixture
def oblique(blobs, tmp_path):
    image = SimpleITK.GetImageFromArray(blobs)
    image.SetSpacing((0.5, 0.75, 2))
    image.SetOrigin((3, -50, 7))
    image.SetDirection(Rotation.from_euler("xyz", [0.2, -0.5, 0.9]).as_matrix().ravel())
    SimpleITK.WriteImage(image, tmp_path / "oblique.nii.gz")
    return image


def assert_same(found, expected):
    np.testing.assert_array_equal(*map(SimpleITK.GetArrayFromImage, (found, expected)))
    for getter in ("GetSpacing", "GetOrigin", "GetDirection"):
        np.testing.assert_allclose(getattr(found, getter)(), getattr(expected, getter)(), atol=1e-5)


def test_geometry_is_that_of_simpleitk_and_nibabel(oblique, tmp_path):
    path, out = tmp_path / "oblique.nii.gz", tmp_path / "out.nii"
    opened = vs.open(path)
    np.testing.assert_allclose(opened.direction, oblique.GetDirection(), atol=1e-5)
    for image in (opened, vs.Image.from_sitk(oblique), vs.Image.from_nibabel(nibabel.load(path))):
        assert_same(image.to_sitk(), oblique)
        image.to_nibabel().to_filename(out)
        assert_same(SimpleITK.ReadImage(out), oblique)
        image.save(tmp_path / "saved.nrrd")
        assert_same(SimpleITK.ReadImage(tmp_path / "saved.nrrd"), oblique)


def test_an_image_of_two_dimensions_is_one_slice(blobs, tmp_path):
    flat = SimpleITK.GetImageFromArray(blobs[3])
    flat.SetSpacing((0.5, 0.75))
    flat.SetOrigin((3, -50))
    flat.SetDirection((0.6, -0.8, 0.8, 0.6))
    SimpleITK.WriteImage(flat, tmp_path / "flat.nii")
    for image in (
        vs.Image.from_sitk(flat),
        vs.Image.from_nibabel(nibabel.load(tmp_path / "flat.nii")),
    ):
        assert image.shape == (1, *blobs.shape[1:])
        assert_same(image.to_sitk()[:, :, 0], flat)


def test_a_function_keeps_the_geometry_of_an_image(oblique):
    assert_same(vs.median(oblique).to_sitk(), SimpleITK.Median(oblique))


def test_an_added_array_lies_on_the_grid_of_the_scan(oblique, blobs, engine):
    doc = vs.Document(oblique, engine=engine).add_image("twice", 2 * blobs)
    doc.add_labels(blobs > 300)
    assert doc.table(image="twice")["mean"] == pytest.approx(2 * blobs[blobs > 300].mean())
    np.testing.assert_allclose(doc.image("twice").affine, doc.image().affine)


def test_labels_keep_numbers_past_16_bits(blobs, engine):
    labels = np.where(blobs > 300, 614454277, 7)
    doc = vs.Document(blobs, labels=labels, engine=engine)
    np.testing.assert_array_equal(doc.labels(), labels)
    assert sorted(doc.table()["label"]) == [7, 614454277]
    image = SimpleITK.GetImageFromArray(labels)
    doc = vs.Document(SimpleITK.GetImageFromArray(blobs), labels=image, engine=engine)
    np.testing.assert_array_equal(doc.labels(), labels)


def test_a_function_places_labels_by_their_geometry(oblique, blobs):
    mask = SimpleITK.Flip(oblique > 300, [True, False, True])
    assert vs.measure(oblique, labels=mask)["mean"] == pytest.approx(blobs[blobs > 300].mean())


def test_results_have_types_that_are_safe_to_compute_with(blobs):
    np.testing.assert_array_equal(vs.threshold(blobs, min=300), blobs >= 300, strict=True)
    assert vs.median(blobs.astype("i8")).dtype == np.int64
    assert vs.split(blobs > -999).dtype == np.uint16


def test_an_origin_alone_places_an_image(blobs):
    mask = vs.Image(np.ones((2, 2, 2)), 1, origin=(3, 0, 0))
    assert vs.Document(vs.Image(blobs, 1, (0, 0, 0)), labels=mask).table()["first_i"] == 3


def test_arrays_of_the_result_come_back_unchanged_or_are_refused(blobs):
    cube = vs.Image(blobs[:24, :24, :24], 1, (0, 0, 0))
    doc = vs.Document(cube).crop(from_=(3, 4, 5))
    mask = doc.image().numpy() > 300
    np.testing.assert_array_equal(doc.add_labels(mask).labels(), mask)
    for line in ("rotate angles=0,0,90", "resample spacing=0.7mm"):
        doc = vs.Document(cube)
        doc.steps.append(line)
        values = doc.image().numpy()
        with pytest.raises(vs.UsageError, match="resampled or moved"):
            doc.add_labels(values > 300)
        doc.add_image("copy", values).calculate(expr="copy", out="seen")
        np.testing.assert_allclose(doc.image("seen"), values, atol=0.1)
    doc = vs.Document(cube, images={"b": cube}).transform(in_="b", translate=(2, 0, 0))
    with pytest.raises(vs.UsageError, match="resampled or moved"):
        doc.add_labels(doc.image("b").numpy() > 300, image="b")


def test_labels_that_a_step_may_replace_come_with_a_notice(blobs):
    with pytest.warns(vs.Notice, match="threshold may change"):
        vs.Document(blobs).threshold(min=300).add_labels(blobs < 0)


def test_labels_on_the_grid_of_a_resampled_result_are_refused_as_its_arrays_are(oblique):
    doc = vs.Document(oblique).resample(spacing="1mm")
    with pytest.raises(vs.UsageError, match="resampled or moved"):
        doc.add_labels(doc.image().to_sitk() > 300)


def test_a_change_of_grid_invents_no_label(oblique, blobs):
    numbers = np.where(blobs > 300, 5, 1)
    labels = vs.Document(oblique, labels=numbers).labels()
    found = vs.resample(labels, spacing="0.67mm")  # no new voxel lies midway between old ones
    assert isinstance(found, vs.Labels)
    expected = SimpleITK.Resample(
        labels.to_sitk(), found.to_sitk(), interpolator=SimpleITK.sitkNearestNeighbor
    )
    np.testing.assert_array_equal(found, SimpleITK.GetArrayFromImage(expected))
    assert set(np.unique(vs.rotate(labels, angles=(0, 0, 20)))) == {0, 1, 5}
    assert vs.rotate(blobs > 300, angles=(0, 0, 20)).dtype == bool
    mask = np.pad(np.ones((2, 3, 4), bool), 2)
    np.testing.assert_array_equal(vs.crop(mask, label=1), np.ones((2, 3, 4), bool), strict=True)


def test_a_filter_of_a_mask_is_a_mask(blobs, engine):
    mask = blobs > 300
    expected = ndimage.median_filter(mask, 3, mode="nearest")
    np.testing.assert_array_equal(vs.median(mask, engine=engine), expected, strict=True)
    assert vs.distance(mask, engine=engine).dtype == np.float32


def test_labels_that_restrict_a_step_are_not_in_its_result(blobs):
    regions = np.broadcast_to(np.arange(37) // 10 + 4, blobs.shape)
    found = vs.threshold(blobs, min=300, labels=regions, within=5)
    np.testing.assert_array_equal(found, (blobs >= 300) & (regions == 5), strict=True)
    assert not vs.threshold(blobs, min=9999, labels=regions, within=5).any()
    classes = vs.otsu(blobs, classes=3, labels=regions, within=5)
    assert set(np.unique(classes)) == {0, 1, 2, 3}
    np.testing.assert_array_equal(classes > 0, regions == 5)


def test_an_image_made_of_an_image_has_its_geometry(oblique):
    assert_same(vs.Image(oblique).to_sitk(), oblique)
    assert_same(vs.Image(vs.Image(oblique)).to_sitk(), oblique)
    with pytest.raises(vs.UsageError, match="its own geometry"):
        vs.Image(oblique, spacing=2)


def test_labels_with_a_geometry_meet_a_bare_array_with_a_notice(oblique, blobs):
    with pytest.warns(vs.Notice, match="by index"):
        vs.mask(blobs, labels=oblique > 300)


@pytest.mark.filterwarnings("error")
def test_an_added_array_needs_no_notice_when_its_workspace_is_opened(oblique, blobs, tmp_path):
    vs.Document(oblique, images={"other": blobs / 7}).save(tmp_path / "work.vxs")
    np.testing.assert_allclose(vs.Document(tmp_path / "work.vxs").image("other"), blobs / 7, 1e-6)


@pytest.mark.parametrize("comparison", ["eq", "ne", "lt", "le", "gt", "ge"])
def test_comparing_an_image_with_a_number_or_an_image_asks_for_its_array(blobs, comparison):
    compare = getattr(operator, comparison)
    doc = vs.Document(blobs).threshold(min=300)
    for volume in (doc.image(), doc.labels()):
        for pair in ((volume, 1), (0.5, volume), (volume, doc.labels())):
            with pytest.raises(vs.Error, match=r"not an array.*numpy\(\)"):
                compare(*pair)
        np.testing.assert_array_equal(compare(volume, blobs), compare(volume.numpy(), blobs))
        assert {volume: "a key"}[volume] == "a key"
