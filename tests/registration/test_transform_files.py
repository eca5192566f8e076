"""Tests that SimpleITK reads our transforms and resamples to our result, and that we read its."""

import motions
import nibabel
import numpy as np
import pytest
import scans
import SimpleITK as sitk
from motions import grid, read_transform, scanned

FIXED = grid((40, 44, 24), (4.5, 4.5, 7), (10, -20, 25))
MOVING = grid((30, 50, 46), (6, 4, -4), (-15, 5, 40))
VERSOR = (0.04, -0.07, 0.09)


@pytest.fixture
def images(subject, tmp_path):
    motion = motions.random_motion("deformable", 1, 6, 8)
    return [
        scans.write_nifti(scanned(subject, FIXED, motion), tmp_path / "a.nii"),
        scans.write_nifti(scanned(subject, MOVING, seed=1), tmp_path / "b.nii"),
    ]


def assert_resampled_alike(images, transform, ours, tolerance=0.05):
    fixed, moving = map(sitk.ReadImage, images)
    theirs = scans.from_itk(sitk.Resample(moving, fixed, transform, sitk.sitkLinear, np.nan))
    found = scans.read(ours)
    np.testing.assert_allclose(found.affine, theirs.affine, atol=1e-3)
    assert (np.isnan(found.values) != np.isnan(theirs.values)).mean() < 0.002
    assert np.isfinite(found.values).mean() > 0.3
    assert np.nanmax(np.abs(found.values - theirs.values)) < tolerance


@pytest.mark.parametrize(
    ("steps", "name"),
    [
        (["register in=m"], "t.tfm"),
        (["register in=m type=affine"], "t.nii.gz"),
        (["register in=m type=deformable"], "t.nii.gz"),
        (
            [
                "transform in=m rotate=3,0,4",
                "register in=m type=deformable",
                "transform in=m translate=2,0,1",
                "register in=m type=deformable",
            ],
            "t.nii",
        ),
    ],
)
def test_simpleitk_resamples_to_our_result(pair, images, tmp_path, steps, name):
    pair(*images, *steps, f"--transform=m={name}", "--save=m=ours.nii")
    assert_resampled_alike(images, read_transform(tmp_path / name), tmp_path / "ours.nii")
    pair(*images, f"transform in=m file={name}", "--save=m=again.nii")
    assert_resampled_alike(images, read_transform(tmp_path / name), tmp_path / "again.nii")


def linear(kind, *parameters, **settings):
    transform = getattr(sitk, kind)(
        *([3] if kind in ("AffineTransform", "ScaleTransform", "TranslationTransform") else [])
    )
    transform.SetParameters(parameters)
    if kind != "TranslationTransform":
        transform.SetCenter(motions.CENTRE + 9)
    for name, value in settings.items():
        getattr(transform, name)(value)
    return transform


LINEAR = {
    "translation": linear("TranslationTransform", 4, -3, 2),
    "euler": linear("Euler3DTransform", 0.1, -0.2, 0.15, 4, -3, 2),
    "euler-zyx": linear("Euler3DTransform", 0.1, -0.2, 0.15, 4, -3, 2, SetComputeZYX=True),
    "versor": linear("VersorTransform", *VERSOR),
    "versor-rigid": linear("VersorRigid3DTransform", *VERSOR, 4, -3, 2),
    "similarity": linear("Similarity3DTransform", *VERSOR, 4, -3, 2, 1.1),
    "scale": linear("ScaleTransform", 1.1, 0.9, 1.05),
    "scale-versor": linear("ScaleVersor3DTransform", *VERSOR, 4, -3, 2, 1.1, 0.9, 1.05),
    "skew": linear(
        "ScaleSkewVersor3DTransform", *VERSOR, 4, -3, 2, 1.1, 0.9, 1.05, *np.arange(6) / 50
    ),
    "affine": linear("AffineTransform", 1.1, 0.1, 0, -0.05, 0.9, 0.2, 0.03, 0, 1, 4, -3, 2),
}
LINEAR["composite"] = sitk.CompositeTransform([LINEAR["euler"], LINEAR["affine"]])


@pytest.mark.parametrize(
    ("kind", "suffix"), [*((kind, "tfm") for kind in LINEAR), ("affine", "mat"), ("euler", "txt")]
)
def test_we_read_its_linear_transforms(pair, images, tmp_path, kind, suffix):
    sitk.WriteTransform(LINEAR[kind], tmp_path / f"t.{suffix}")
    pair(*images, f"transform in=m file=t.{suffix}", "--save=m=ours.nii")
    assert_resampled_alike(images, LINEAR[kind], tmp_path / "ours.nii")


def spline(images):
    transform = sitk.BSplineTransformInitializer(sitk.ReadImage(images[0]), (3, 4, 2))
    transform.SetParameters(np.random.default_rng(0).normal(0, 6, len(transform.GetParameters())))
    return transform


def field_of(images):
    """A field on a coarser grid, which covers only a part of the fixed image."""
    coarse = sitk.ReadImage(images[0])[4:36:3, ::3, :]
    place = [coarse.GetSize(), coarse.GetOrigin(), coarse.GetSpacing(), coarse.GetDirection()]
    return sitk.TransformToDisplacementField(spline(images), sitk.sitkVectorFloat64, *place)


@pytest.mark.parametrize("name", ["t.nii.gz", "t.nrrd", "t.mha", "t.tfm"])
def test_we_read_its_displacement_fields(pair, images, tmp_path, name):
    transform = sitk.DisplacementFieldTransform(field_of(images))
    if name == "t.tfm":
        sitk.WriteTransform(transform, tmp_path / name)
    else:
        sitk.WriteImage(field_of(images), tmp_path / name)
    pair(*images, f"transform in=m file={name}", "--save=m=ours.nii")
    assert_resampled_alike(images, transform, tmp_path / "ours.nii")


def test_we_read_a_b_spline_after_an_affine_transform(pair, images, tmp_path):
    both = sitk.CompositeTransform([LINEAR["euler"], spline(images)])
    sitk.WriteTransform(both, tmp_path / "t.tfm")
    pair(*images, "transform in=m file=t.tfm", "--transform=m=ours.nii")
    points = motions.some_points(FIXED, FIXED.values == 0)
    ours = motions.apply(read_transform(tmp_path / "ours.nii"), points)
    assert np.abs(ours - motions.apply(both, points)).max() < 0.02


def test_a_nifti_of_displacement_vectors_is_in_ras(pair, images, tmp_path):
    vectors = np.broadcast_to(np.float32([4, -3, 2]), (*FIXED.values.shape, 1, 3))
    field = nibabel.Nifti1Image(vectors, scans.FLIP @ FIXED.affine)
    field.header.set_intent("displacement vector")
    field.to_filename(tmp_path / "t.nii")
    pair(*images, "transform in=m file=t.nii", "--save=m=ours.nii")
    assert_resampled_alike(images, sitk.TranslationTransform(3, (-4, 3, 2)), tmp_path / "ours.nii")


def test_a_file_as_an_editor_saves_it_reads_the_same(pair, images, tmp_path):
    sitk.WriteTransform(LINEAR["euler"], tmp_path / "t.tfm")
    text = (tmp_path / "t.tfm").read_text().replace("\n", " \r\n\r\n").replace(": ", ":\t")
    (tmp_path / "T 2.TFM").write_text(text, "utf-8-sig", newline="")
    pair(*images, 'transform in=m file="T 2.TFM"', "--save=m=ours.nii")
    assert_resampled_alike(images, LINEAR["euler"], tmp_path / "ours.nii")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no transform"),
        ("1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n", "not an ITK transform"),
        (
            "Transform: AffineTransform_double_2_2\nParameters: 1 0 0 1 0 0\n",
            "not three-dimensional",
        ),
        ("Transform: AffineTransform_double_3_3\nParameters: 1 0 0 1\n", "4 parameters where 12"),
        ("Transform: ScaleTransform_double_3_3\nParameters: 1 0 1\n", "cannot be inverted"),
        ("Transform: ScaleTransform_double_3_3\nParameters: 1 1,5 1\n", "'1,5' is not a number"),
        ("Transform: ThinPlateSplineKernelTransform_double_3_3\n", "is not read"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(pair, images, tmp_path, text, cause):
    (tmp_path / "t.tfm").write_text(text)
    error = pair(*images, "transform in=m file=t.tfm", status=2)
    assert "t.tfm" in error
    assert cause in error


def test_a_volume_that_is_no_field_of_itk_is_refused(pair, images, tmp_path):
    nibabel.Nifti1Image(np.zeros((4, 4, 4, 3), "float32"), np.eye(4)).to_filename(
        tmp_path / "fsl.nii"
    )
    for name in ("fsl.nii", "a.nii"):
        assert "not a displacement field" in pair(*images, f"transform in=m file={name}", status=2)


def test_a_transform_that_was_read_is_not_overwritten(pair, images, tmp_path):
    sitk.WriteTransform(LINEAR["euler"], tmp_path / "t.tfm")
    before = (tmp_path / "t.tfm").read_bytes()
    assert "t.tfm" in pair(*images, "transform in=m file=t.tfm", "--transform=m=t.tfm", status=1)
    assert (tmp_path / "t.tfm").read_bytes() == before
