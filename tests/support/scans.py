"""Reads and writes scans with other libraries. Arrays are [i, j, k], and affines are in LPS."""

from dataclasses import dataclass

import nibabel
import nrrd
import numpy as np
import pydicom
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian, generate_uid
from scipy import ndimage
from scipy.spatial.transform import Rotation

FLIP = np.diag([-1.0, -1, 1, 1])


@dataclass
class Scan:
    values: np.ndarray
    affine: np.ndarray

    @property
    def spacing(self):
        return np.linalg.norm(self.affine[:3, :3], axis=0)


def random_scan(dtype="int16", low=-1000, high=3000, size=(23, 17, 11), seed=0):
    """Noise on an oblique grid with three different spacings."""
    random = np.random.default_rng(seed)
    values = random.uniform(low, high, size).astype(dtype)
    values.flat[:2] = (low, high)[: values.size]
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_rotvec(random.normal(size=3)).as_matrix() * [0.5, 0.8, 2.0]
    affine[:3, 3] = random.uniform(-200, 200, 3)
    return Scan(values, affine)


def write_nifti(scan, path):
    nibabel.Nifti1Image(scan.values, FLIP @ scan.affine, dtype=scan.values.dtype).to_filename(path)
    return path


def read(path):
    if path.suffix in (".nrrd", ".nhdr"):
        values, header = nrrd.read(str(path))
        assert header["space"] == "left-posterior-superior"
        affine = np.eye(4)
        affine[:3] = np.vstack([header["space directions"][:3], header["space origin"]]).T
        return Scan(values, affine)
    image = nibabel.load(path)
    np.testing.assert_allclose(image.get_qform(), image.get_sform(), atol=1e-3)
    # The sform and qform codes may be 0 only for a volume of unknown orientation.
    assert image.header["sform_code"] == image.header["qform_code"]
    assert (
        image.header["sform_code"] > 0 or b"orientation=unknown" in image.header["descrip"].item()
    )
    return Scan(np.asarray(image.dataobj), FLIP @ image.get_sform())


def from_itk(image):
    import SimpleITK

    affine = np.eye(4)
    affine[:3, :3] = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    affine[:3, 3] = image.GetOrigin()
    return Scan(SimpleITK.GetArrayFromImage(image).T, affine)


def reoriented(scan, order, flips):
    """Returns the scan with its axes permuted and flipped, and every voxel's position kept."""
    values, affine = scan.values.transpose(order), scan.affine[:, [*order, 3]]
    for axis in flips:
        affine[:, 3] += affine[:, axis] * (values.shape[axis] - 1)
        affine[:, axis] *= -1
    return Scan(np.flip(values, flips), affine)


def centres_in(image, mask):
    """Marks the voxels of `image` whose centres lie in `mask`, a scan of booleans on any grid."""
    points = [*np.indices(image.values.shape), np.ones(image.values.shape)]
    at = np.floor(np.tensordot(np.linalg.solve(mask.affine, image.affine)[:3], points, 1) + 0.5)
    return ndimage.map_coordinates(mask.values, at, order=0, mode="grid-constant")


def ball_means(image):
    """The mean in a ball of 1 ml around each voxel, of the voxels that the image has."""
    radius = (3000 / (4 * np.pi)) ** (1 / 3)
    offsets = np.ogrid[tuple(slice(-r, r + 1) for r in (radius // image.spacing).astype(int))]
    ball = (
        sum((axis * mm) ** 2 for axis, mm in zip(offsets, image.spacing, strict=True)) <= radius**2
    )
    total, count = (
        ndimage.correlate(v, ball.astype(float), mode="constant")
        for v in (image.values.astype(float), np.ones(image.values.shape))
    )
    return total / count


def read_raw(path, dtype, size):
    return np.fromfile(path, dtype).reshape(size, order="F")


def assert_same(found, expected, tolerance=0):
    np.testing.assert_allclose(found.affine, expected.affine, atol=1e-3)
    assert found.values.shape == expected.values.shape
    assert np.abs(found.values - expected.values.astype(float)).max() <= tolerance


def read_dicom(folder):
    slices = [pydicom.dcmread(file) for file in folder.iterdir()]
    across, down = np.reshape(slices[0].ImageOrientationPatient, (2, 3))
    slices.sort(key=lambda ds: np.cross(across, down) @ ds.ImagePositionPatient)
    first, last = (np.array(slices[k].ImagePositionPatient) for k in (0, -1))
    row_gap, column_gap = slices[0].PixelSpacing
    affine = np.eye(4)
    step = (last - first) / (len(slices) - 1)
    affine[:3] = np.transpose([across * column_gap, down * row_gap, step, first])
    values = [pydicom.pixels.apply_modality_lut(ds.pixel_array, ds) for ds in slices]
    return Scan(np.array(values, float).T, affine)


def group(**attributes):
    """Returns a DICOM sequence of one item with these attributes."""
    item = pydicom.Dataset()
    item.update(attributes)
    return [item]


def dicom_slices(scan, **attributes):
    """Returns the slices of a CT series whose stored values equal the values of `scan`."""
    series, bits = generate_uid(), 8 * scan.values.itemsize
    decimals = np.vectorize(lambda number: f"{number:.7f}")
    slices = []
    for k in range(scan.values.shape[2]):
        ds = pydicom.Dataset()
        ds.file_meta = pydicom.dataset.FileMetaDataset()
        ds.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        ds.SOPClassUID, ds.SOPInstanceUID = CTImageStorage, generate_uid()
        ds.Modality, ds.SeriesInstanceUID, ds.SeriesNumber = "CT", series, 1
        ds.InstanceNumber = k + 1
        ds.ImagePositionPatient = list(decimals((scan.affine @ [0, 0, k, 1])[:3]))
        ds.ImageOrientationPatient = list(decimals((scan.affine[:3, :3] / scan.spacing).T[:2].flat))
        ds.PixelSpacing = list(decimals(scan.spacing[1::-1]))
        ds.Columns, ds.Rows = scan.values.shape[:2]
        ds.SamplesPerPixel, ds.PhotometricInterpretation = 1, "MONOCHROME2"
        ds.BitsAllocated, ds.BitsStored, ds.HighBit = bits, bits, bits - 1
        ds.PixelRepresentation = int(scan.values.dtype.kind == "i")
        ds.add_new("PixelData", "OB" if bits == 8 else "OW", scan.values[:, :, k].T.tobytes())
        ds.update(attributes)
        slices.append(ds)
    return slices


def write_dicom(slices, folder):
    """Names the files in an order that is not the slices'. Returns them in the slices' order."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"IM{ds.SOPInstanceUID[-12:]}" for ds in slices]
    for ds, file in zip(slices, files, strict=True):
        ds.save_as(file, enforce_file_format=True)
    return files
