"""Tests the `suv` step against the formulas of IBSI's manual and its digital reference objects."""

import tarfile
from datetime import datetime, timedelta

import numpy as np
import pydicom
import pytest
import scans
from dicom_checks import assert_valid
from multiframe import enhanced
from scans import group

HOUR, DAY = 3600, 86400
F18, CU64, ZR89 = 6586.2, 45721, 282276  # half-lives in seconds
KG, CM, BQ = 80, 175, 4e8
SCAN = scans.random_scan("int16", 0, 30000, size=(7, 5, 6))
BEDS = 300 * (np.arange(6) // 2)  # when each slice was acquired, in seconds from the start
FRAME = 240
SUV = ["--step", "suv"]


def clock(seconds=0, form="%H%M%S"):
    """Formats the time `seconds` after the start of the scan, which is soon after midnight."""
    return (datetime(2020, 3, 1, 0, 30) + timedelta(seconds=float(seconds))).strftime(form)


def date_time(seconds=0):
    return clock(seconds, "%Y%m%d%H%M%S.%f")


def left(seconds, half_life=F18):
    return 0.5 ** (seconds / half_life)


def per_activity(share):
    return 1000 * KG / (BQ * share)


FRAME_MEAN = left((np.arange(10000) + 0.5) * FRAME / 10000).mean()
TO_FRAME_MEAN = -F18 * np.log2(FRAME_MEAN)
AT_START = per_activity(left(HOUR))
UNCORRECTED = per_activity(left(HOUR + BEDS) * FRAME_MEAN)

PET = {
    "Modality": "PT",
    "Units": "BQML",
    "DecayCorrection": "START",
    "CorrectedImage": ["DECY", "ATTN"],
    "PatientWeight": KG,
    "PatientSize": CM / 100,
    "PatientSex": "M",
    "SeriesDate": "20200301",
    "SeriesTime": clock(),
    "AcquisitionDate": "20200301",
    "AcquisitionTime": tuple(map(clock, BEDS)),
    "ActualFrameDuration": 1000 * FRAME,
    "RadionuclideTotalDose": BQ,
    "RadionuclideHalfLife": F18,
    "RadiopharmaceuticalStartDateTime": date_time(-HOUR),
}
REWRITTEN = {"SeriesTime": clock(2 * HOUR)}
NONE = {"DecayCorrection": "NONE", "CorrectedImage": "ATTN"}
PRIVATE = {
    "siemens_start": (0x0071, "SIEMENS MED PT", 0x22, "DT"),
    "ge_start": (0x0009, "GEMS_PETD_01", 0x0D, "DT"),
    "philips_suv": (0x7053, "Philips PET Private Group", 0x00, "DS"),
    "philips_activity": (0x7053, "Philips PET Private Group", 0x09, "DS"),
}


def pet_slices(tags, scan=SCAN):
    """Makes PET slices. In `tags`, a tuple gives a value per slice, and None omits the tag."""
    slices = scans.dicom_slices(scan)
    for k, ds in enumerate(slices):
        ds.RadiopharmaceuticalInformationSequence = group()
        for key, given in (PET | tags).items():
            if (value := given[k] if isinstance(given, tuple) else given) is None:
                continue
            if key in PRIVATE:
                number, creator, element, kind = PRIVATE[key]
                ds.private_block(number, creator, create=True).add_new(element, kind, value)
            elif key.startswith("Radio"):
                setattr(ds.RadiopharmaceuticalInformationSequence[0], key, value)
            else:
                setattr(ds, key, value)
    return slices


def assert_suv(found, factors, scan=SCAN):
    """Checks SUVs, allowing for 16-bit quantisation if the slices' factors differ."""
    expected = scan.values * factors
    rounding = expected.max() / 65000 if np.ndim(factors) else 1e-9
    np.testing.assert_allclose(found.values, expected, rtol=2e-6, atol=rounding)


def injected(seconds_before, half_life=F18, dated=True):
    return {
        "RadionuclideHalfLife": half_life,
        "RadiopharmaceuticalStartDateTime": date_time(-seconds_before) if dated else None,
        "RadiopharmaceuticalStartTime": clock(-seconds_before),
    }


def offsets(seconds):
    return {"FrameReferenceTime": tuple(f"{1000 * offset:.2f}" for offset in seconds)}


BMI = KG / (CM / 100) ** 2
MASSES = {  # the normalising mass of a man and of a woman, by SUV type
    "BW": (KG, KG),
    "LBM": (1.10 * KG - 120 * (KG / CM) ** 2, 1.07 * KG - 148 * (KG / CM) ** 2),
    "LBMJAMES128": (1.10 * KG - 128 * (KG / CM) ** 2, 1.07 * KG - 148 * (KG / CM) ** 2),
    "LBMJANMA": (9270 * KG / (6680 + 216 * BMI), 9270 * KG / (8780 + 244 * BMI)),
    "IBW": (48 + 1.06 * (CM - 152), 45.5 + 0.91 * (CM - 152)),
}
PER_SURFACE = 1000 * KG / (1e4 * 0.007184 * CM**0.725 * KG**0.425)
LEAN = {"Units": "GML", "SUVType": "LBM"}
PHILIPS = {"Units": "CNTS", "Manufacturer": "Philips Medical Systems"}
STEPPED = np.arange(1, 7) / 8

UNITS = {
    "bqml": ({}, AT_START),
    "mbq": ({"RadionuclideTotalDose": BQ / 1e6}, AT_START),
    "grams": ({"PatientWeight": 1000 * KG}, AT_START),
    "mouse": ({"PatientWeight": 0.025, "RadionuclideTotalDose": 8}, 25 / (8e6 * left(HOUR))),
    "slopes": ({"RescaleSlope": tuple(STEPPED), "RescaleIntercept": 0}, STEPPED * AT_START),
    "gml": ({"Units": "GML", "PatientWeight": None, "RadionuclideTotalDose": None}, 1),
    "lean": (LEAN, KG / MASSES["LBM"][0]),
    "lean-grams-cm": (LEAN | {"PatientWeight": 80000, "PatientSize": CM}, KG / MASSES["LBM"][0]),
    "surface": ({"Units": "CM2ML", "SUVType": "BSA"}, PER_SURFACE),
    "surface-untyped": ({"Units": "CM2ML"}, PER_SURFACE),
    "philips-suv": (PHILIPS | {"philips_suv": 2e-4, "philips_activity": 0}, 2e-4),
    "philips-activity": (PHILIPS | {"philips_activity": 1.5}, 1.5 * AT_START),
    "philips-by-slice": (PHILIPS | {"philips_suv": tuple(STEPPED)}, STEPPED),
}
DECAYS = {
    "admin": ({"DecayCorrection": "ADMIN", "RadiopharmaceuticalStartDateTime": None}, 2e-4),
    "none": (NONE, UNCORRECTED),
    "none-undated": (NONE | injected(HOUR, dated=False) | {"AcquisitionDate": None}, UNCORRECTED),
    "series-time-alone": ({"AcquisitionTime": None}, AT_START),
    "series-date-rewritten": ({"SeriesDate": "20200309"}, AT_START),
    "siemens-tag": (REWRITTEN | {"siemens_start": date_time(-600)}, per_activity(left(HOUR - 600))),
    "ge-tag": (REWRITTEN | {"ge_start": date_time(-600)}, per_activity(left(HOUR - 600))),
    "offset-to-mean": (REWRITTEN | offsets(BEDS + TO_FRAME_MEAN), AT_START),
    "ge-offset": (REWRITTEN | offsets(BEDS) | {"Manufacturer": "GE MEDICAL SYSTEMS"}, AT_START),
    "over-midnight": (injected(HOUR, dated=False), AT_START),
    "same-day": (injected(900, dated=False), per_activity(left(900))),
    "short-time": (
        injected(HOUR, dated=False) | {"RadiopharmaceuticalStartTime": "2330"},
        AT_START,
    ),
    "zone-of-injection": ({"RadiopharmaceuticalStartDateTime": "20200229233000.00+0100"}, AT_START),
    "two-zones": (
        {"TimezoneOffsetFromUTC": "+0100", "RadiopharmaceuticalStartDateTime": "202002292000-0230"},
        AT_START,
    ),
    "date-anonymized": ({"RadiopharmaceuticalStartDateTime": "19000101233000"}, AT_START),
    "late": (injected(5 * HOUR), per_activity(left(5 * HOUR))),
    "next-day": (injected(25 * HOUR, CU64), per_activity(left(25 * HOUR, CU64))),
    "fifth-day": (injected(4.2 * DAY, ZR89), per_activity(left(4.2 * DAY, ZR89))),
    "third-day-of-copper": (injected(2 * DAY, CU64), per_activity(left(2 * DAY, CU64))),
    "dynamic": (injected(-1800) | {"SeriesType": ["DYNAMIC", "IMAGE"]}, per_activity(left(-1800))),
}
CASES = UNITS | DECAYS


@pytest.mark.parametrize("case", CASES)
def test_units_and_decay_corrections(opened, tmp_path, case):
    tags, factors = CASES[case]
    scans.write_dicom(pet_slices(tags), tmp_path / "pet")
    assert_suv(opened("pet", *SUV), factors)


@pytest.mark.parametrize("kind", MASSES)
@pytest.mark.parametrize(("sex", "weights"), [("M", [1, 0]), ("F", [0, 1]), ("O", [0.5, 0.5])])
def test_each_suv_type_becomes_one_by_body_weight(opened, tmp_path, kind, sex, weights):
    tags = {"Units": "GML", "SUVType": kind, "PatientSex": sex}
    scans.write_dicom(pet_slices(tags), tmp_path / "pet")
    assert_suv(opened("pet", *SUV), KG / np.dot(MASSES[kind], weights))


@pytest.mark.parametrize("case", ["siemens-tag", "ge-tag", "philips-suv", "philips-activity"])
def test_private_tags_in_implicit_vr(opened, tmp_path, case):
    slices = pet_slices(CASES[case][0])
    for ds in slices:
        ds.file_meta.TransferSyntaxUID = pydicom.uid.ImplicitVRLittleEndian
    scans.write_dicom(slices, tmp_path / "pet")
    assert_suv(opened("pet", *SUV), CASES[case][1])


def enhanced_pet(unit, tags):
    """Makes an enhanced PET image whose real-world values are half its stored values."""
    classic = ["Units", "DecayCorrection", "AcquisitionTime", "ActualFrameDuration"]
    slices = pet_slices(dict.fromkeys(classic) | REWRITTEN | tags)
    mapping = group(RealWorldValueSlope=0.5, MeasurementUnitsCodeSequence=group(CodeValue=unit))
    contents = [
        group(FrameAcquisitionDateTime=date_time(bed), FrameAcquisitionDuration=1000.0 * FRAME)
        for bed in BEDS
    ]
    return enhanced(
        slices,
        pydicom.uid.EnhancedPETImageStorage,
        FrameContentSequence=contents,
        RealWorldValueMappingSequence=[mapping] * len(slices),
    )


@pytest.mark.parametrize(
    ("unit", "tags", "factors"),
    [
        ("Bq/ml", {"DecayCorrected": "YES", "DecayCorrectionDateTime": date_time()}, AT_START),
        ("Bq/ml", {"DecayCorrected": "NO"}, UNCORRECTED),
        ("g/ml{SUVbw}", {}, 1),
        ("g/ml{SUVlbm}", {}, KG / MASSES["LBM"][0]),
        ("g/ml{SUVibw}", {}, KG / MASSES["IBW"][0]),
        ("cm2/ml{SUVbsa}", {}, PER_SURFACE),
    ],
)
def test_enhanced_pet(opened, tmp_path, unit, tags, factors):
    scans.write_dicom([enhanced_pet(unit, tags)], tmp_path / "pet")
    assert_suv(opened("pet", *SUV), 0.5 * factors)


REFUSALS = [
    ({"Units": None}, "Units (0054,1001)"),
    ({"Units": "PROPCNTS"}, "Units are PROPCNTS"),
    (PHILIPS | {"philips_suv": 0}, "Units are CNTS"),
    (PHILIPS | {"philips_suv": 2e-4, "SUVType": "LBM"}, "SUVType LBM"),
    ({"Units": "CM2ML", "SUVType": "BW"}, "SUVType BW"),
    ({"Units": "GML", "SUVType": "OTHER"}, "SUVType (0054,1006)"),
    ({"CorrectedImage": ["DECY", "BEDR"]}, "not corrected for attenuation"),
    ({"AttenuationCorrected": "NO", "CorrectedImage": None}, "not corrected for attenuation"),
    ({"PatientWeight": None}, "PatientWeight (0010,1030)"),
    ({"PatientWeight": 0}, "PatientWeight (0010,1030)"),
    ({"PatientWeight": 800}, "is 800, which is implausible"),
    (LEAN | {"PatientSize": None}, "PatientSize (0010,1020)"),
    (LEAN | {"PatientSize": 17.5}, "is 17.5, which is implausible"),
    (LEAN | {"PatientSex": None}, "PatientSex (0010,0040)"),
    (LEAN | {"PatientWeight": 300, "PatientSize": 1.5}, "no finite SUV"),
    ({"RadionuclideTotalDose": None}, "RadionuclideTotalDose (0018,1074)"),
    ({"RadionuclideTotalDose": 10.8}, "is 10.8, which is implausible"),  # a dose in mCi
    ({"RadionuclideTotalDose": 4e5}, "is 400000, which is implausible"),  # a dose in kBq
    ({"RadionuclideTotalDose": 4e14}, "is 4e+14, which is implausible"),
    ({"RadionuclideHalfLife": None}, "RadionuclideHalfLife (0018,1075)"),
    ({"RadionuclideHalfLife": F18 / 60}, "implausible for a half-life"),
    ({"DecayCorrection": None}, "DecayCorrection (0054,1102)"),
    ({"DecayCorrection": None, "DecayCorrected": "YES"}, "DecayCorrectionDateTime"),
    ({"RadiopharmaceuticalStartDateTime": None}, "RadiopharmaceuticalStartTime (0018,1072)"),
    (REWRITTEN, "FrameReferenceTime (0054,1300)"),
    (REWRITTEN | offsets(BEDS) | {"ActualFrameDuration": None}, "ActualFrameDuration"),
    (NONE | {"ActualFrameDuration": None}, "ActualFrameDuration (0018,1242)"),
    (NONE | {"AcquisitionTime": None}, "AcquisitionTime (0008,0032)"),
    (injected(-1800), "30 minutes after the scan"),
    (injected(-3 * HOUR), "180 minutes after the scan"),
    (injected(2 * DAY, ZR89, dated=False), "lives too long"),
    (injected(400 * DAY, ZR89), "400.0 days before"),
]


@pytest.mark.parametrize(("tags", "words"), REFUSALS)
def test_what_is_missing_or_implausible_is_named(cli, tmp_path, tags, words):
    scans.write_dicom(pet_slices(tags), tmp_path / "pet")
    assert words in cli("process", "pet", *SUV, "-o", "a.nii", status=1).stderr


def test_only_the_values_of_a_dicom_pet_are_converted(cli, tmp_path):
    slices = pet_slices({})
    scans.write_dicom(slices, tmp_path / "pet")
    scans.write_nifti(SCAN, tmp_path / "pet.nii")
    for ds in slices:
        del ds.RadiopharmaceuticalInformationSequence
    scans.write_dicom(slices, tmp_path / "bare")
    for arguments, words in [
        (["pet", *SUV], "not the scan's own"),
        (["pet.nii"], "not DICOM"),
        (["bare"], "RadiopharmaceuticalInformationSequence"),
    ]:
        assert words in cli("process", *arguments, *SUV, "-o", "a.nii", status=1).stderr


@pytest.mark.parametrize("memory", [[], ["--memory", "900K"]], ids=["whole", "slabs"])
@pytest.mark.parametrize("first", [0, 70])
def test_each_slice_decays_by_its_own_time(cli, tmp_path, engine, memory, first):
    """The table moves against the order of the slices, and a crop must not shift their times."""
    scan = scans.random_scan("int16", -50, 30000, size=(64, 60, 120))
    times = 20 * np.arange(120)[::-1]
    slices = pet_slices(NONE | {"AcquisitionTime": tuple(map(clock, times))}, scan)
    scans.write_dicom(slices, tmp_path / "pet")
    crop = ["--step", f"crop from=0,0,{first}"] if first else []
    said = cli("process", "pet", *crop, *SUV, *memory, "--engine", engine, "-o", "a.nrrd").stderr
    assert ("runs in slabs" in said) == bool(memory)
    expected = scan.values * per_activity(left(HOUR + times) * FRAME_MEAN)
    found = scans.read(tmp_path / "a.nrrd").values
    np.testing.assert_allclose(found, expected[:, :, first:], rtol=0, atol=expected.max() / 65000)


@pytest.mark.parametrize("move", ["rotate angles=30,0,0", "transform translate=0,0,9 in=b"])
def test_slices_with_factors_of_their_own_must_not_have_moved(cli, tmp_path, move):
    times = tuple(map(clock, 60 * np.arange(SCAN.values.shape[2])))
    scans.write_dicom(pet_slices(NONE | {"AcquisitionTime": times}, SCAN), tmp_path / "pet")
    image = "b" if "in=b" in move else "scan"
    start = ["process", "pet", "--image=b=pet", f"--save={image}=a.nrrd"]
    steps = [f"--step={move}", f"--step=suv in={image}"]
    assert "put this step earlier" in cli(*start, *steps, status=1).stderr
    cli(*start, *reversed(steps))


def assert_exported_suv(found, factors):
    """Checks exported SUVs, allowing for quantisation to a PET's 32,768 positive values."""
    expected = SCAN.values * factors
    scans.assert_same(found, scans.Scan(expected, SCAN.affine), expected.max() / 30000)


@pytest.mark.parametrize("options", [[], ["--anonymize"]])
@pytest.mark.parametrize("case", ["bqml", "none", "lean", "surface", "philips-activity"])
def test_an_suv_map_is_exported_as_pet(cli, opened, tmp_path, case, options):
    tags, factors = CASES[case]
    scans.write_dicom(pet_slices(tags), tmp_path / "pet")
    cli("process", "pet", *SUV, *options, "-o", "out/")
    ds = pydicom.dcmread(tmp_path / "out/slice-00001.dcm")
    assert ds.SOPClassUID == pydicom.uid.PositronEmissionTomographyImageStorage
    assert (ds.Modality, ds.Units, ds.SUVType) == ("PT", "GML", "BW")
    assert_exported_suv(scans.read_dicom(tmp_path / "out"), factors)
    assert_exported_suv(opened("out", *SUV), factors)
    assert_valid(ds.filename)


@pytest.mark.parametrize("case", CASES)
def test_an_exported_pet_gives_the_same_suv(cli, opened, tmp_path, case):
    tags, factors = CASES[case]
    scans.write_dicom(pet_slices(tags), tmp_path / "pet")
    cli("process", "pet", "-o", "out/")
    assert_exported_suv(opened("out", *SUV), factors)


def test_an_exported_enhanced_pet_gives_the_same_suv(cli, opened, tmp_path):
    tags = {"DecayCorrected": "YES", "DecayCorrectionDateTime": date_time()}
    scans.write_dicom([enhanced_pet("Bq/ml", tags)], tmp_path / "pet")
    cli("process", "pet", *SUV, "-o", "suv/")
    assert_exported_suv(opened("suv", *SUV), 0.5 * AT_START)
    cli("process", "pet", "-o", "out/")
    assert_exported_suv(opened("out", *SUV), 0.5 * AT_START)


@pytest.mark.parametrize("tags", [pytest.param(tags, id=words) for tags, words in REFUSALS])
def test_an_export_invents_nothing_that_would_give_an_suv(cli, tmp_path, tags):
    scans.write_dicom(pet_slices(tags), tmp_path / "pet")
    cli("process", "pet", "-o", "out/")
    assert "suv: " in cli("process", "out", *SUV, "-o", "a.nii", status=1).stderr


def test_the_reference_objects_of_ibsi(opened, real_scan, tmp_path):
    with tarfile.open(real_scan("more/suv.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    masks = sorted(tmp_path.glob("*/DRO_mask.nii.gz"))
    assert len(masks) >= 10
    for file in masks:
        found, mask = opened(file.parent / "PT", *SUV), scans.read(file)
        voxels = np.argwhere(mask.values).T
        to_scan = np.linalg.solve(found.affine, mask.affine)
        inside = found.values[
            tuple(np.rint(to_scan[:3, :3] @ voxels + to_scan[:3, 3:]).astype(int))
        ]
        # One reference object is quantised too coarsely to hold the nominal SUVs.
        expected = [0.19, 0.98, 3.98] if "surface" in file.parent.name else [0.2, 1, 4]
        statistics = np.percentile(inside, [0, 50, 100])
        np.testing.assert_allclose(statistics, expected, atol=0.005, err_msg=file.parent.name)
