"""Writes the fuzzers' first inputs: seeds.py VOXELSMITH_CLI FOLDER gives FOLDER/PARSER/NUMBER."""

import io
import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import h5py
import mrcfile
import nibabel
import nrrd
import numpy as np
import pydicom
import SimpleITK
import tifffile
import zarr
from PIL import Image
from zarr import codecs

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/support"))
import array_files  # noqa: E402
import multiframe  # noqa: E402
import scans  # noqa: E402

SCAN = scans.random_scan(size=(6, 5, 4))


def bundle(entries):
    """Packs (name, data) entries into the multi-file format that fuzz_parsers.cpp reads."""
    return b"".join(
        f"\n--file {name}\n".encode() + (data.encode() if isinstance(data, str) else data)
        for name, data in entries
    )


def files(*paths):
    """Bundles the given files, and every file below the given folders."""
    found = [(top.parent, file) for top in paths for file in [top, *sorted(top.rglob("*"))]]
    return bundle((f.relative_to(top), f.read_bytes()) for top, f in found if f.is_file())


class Seeds:
    def __init__(self, cli, folder):
        self.cli, self.folder = cli, folder
        scans.write_nifti(SCAN, folder / "scan.nii")
        scans.write_dicom(scans.dicom_slices(SCAN), folder / "ct")

    def export(self, name, *more, option="-o", source="scan.nii"):
        steps = ["--step", "threshold min=500", "--step", "describe name=Bone color=1,2,3"]
        command = [self.cli, "process", source, *steps, option, name, *more]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        return self.folder / name

    def nifti(self):
        yield files(self.folder / "scan.nii")
        yield files(self.export("a.nii.gz"))
        series = np.stack([SCAN.values.astype(">f4")] * 2, -1)
        nibabel.Nifti2Image(series, SCAN.affine).to_filename(self.folder / "two.nii")
        yield files(self.folder / "two.nii")
        nibabel.Nifti1Pair(SCAN.values, SCAN.affine).to_filename(self.folder / "pair.img")
        yield files(self.folder / "pair.hdr", self.folder / "pair.img")

    def nrrd(self):
        yield files(self.export("a.nrrd"))
        yield files(self.export("b.nhdr"), *self.folder.glob("b.raw*"))
        header = {"encoding": "raw", "spacings": [1, 2, 3], "units": ["um"] * 3, "byte skip": -1}
        nrrd.write(str(self.folder / "c.nrrd"), SCAN.values.astype("f8"), header)
        yield files(self.folder / "c.nrrd")
        header = {"encoding": "ascii", "kinds": ["vector", "domain", "time", "domain"]}
        nrrd.write(str(self.folder / "d.nrrd"), SCAN.values.reshape(2, 3, 5, 4), header)
        yield files(self.folder / "d.nrrd")
        start = "NRRD0005\ntype: char\ndimension: 2\nsizes: 2 2\nencoding: raw\nline skip: 1\n"
        for names in ("LIST\ns1\ns2", "s%d 1 2 1"):
            yield bundle(
                [("a.nhdr", f"{start}data file: {names}\n"), ("s1", "\nab"), ("s2", "\ncd")]
            )

    def metaimage(self):
        yield files(self.export("a.mha"))
        yield files(self.export("d.mhd"), *self.folder.glob("d.raw*"))
        SimpleITK.WriteImage(SimpleITK.GetImageFromArray(SCAN.values), self.folder / "e.mha", True)
        yield files(self.folder / "e.mha")

    def tiff(self):
        yield files(self.export("a.tif"))
        for options in ({"imagej": True}, {"ome": True}, {"compression": "zlib", "tile": (16, 16)}):
            path = self.folder / "b.tif"
            tifffile.imwrite(path, SCAN.values.T, metadata={"axes": "ZYX"}, **options)
            yield files(path)
        (self.folder / "stack").mkdir()
        for z in range(3):
            tifffile.imwrite(self.folder / f"stack/s{z}.tif", SCAN.values[..., z])
        yield files(self.folder / "stack")
        for options in ({"volumetric": True, "tile": (16, 16)}, {"planarconfig": "separate"}):
            tifffile.imwrite(path, SCAN.values.T > 0, photometric="minisblack", **options)
            yield files(path)

    def pictures(self):
        log = "[Reconstruction]\nPixel Size (um)=9\nSection to Section Step=1\n"
        for kind, mode in [
            ("png", "I;16"),
            ("png", "P"),
            ("png", "RGB"),
            ("bmp", "L"),
            ("bmp", "1"),
            ("jpeg", "L"),
        ]:
            stream = io.BytesIO()
            Image.fromarray(SCAN.values[..., 0].astype("uint8")).convert(mode).save(stream, kind)
            yield bundle(
                [*((f"s/a{k}.{kind}", stream.getvalue()) for k in (1, 2)), ("s/a.log", log)]
            )

    def vgi(self):
        yield bundle([("a.vgi", array_files.vgi_text(["a.vol"], 1)), ("a.vol", bytes(88))])

    def npy(self):
        for array in (SCAN.values.astype("f2"), np.asfortranarray([SCAN.values] * 2)):
            np.save(self.folder / "a.npy", array)
            yield files(self.folder / "a.npy")

    def mrc(self):
        mrcfile.write(self.folder / "a.mrc", SCAN.values, voxel_size=2)
        yield files(self.folder / "a.mrc")

    def mgh(self):
        nibabel.MGHImage(SCAN.values, SCAN.affine).to_filename(self.folder / "a.mgh")
        yield files(self.folder / "a.mgh")

    def minc(self):
        for write in (array_files.write_minc1, array_files.write_minc2):
            write(self.folder / "a.mnc", "zyx")
            yield files(self.folder / "a.mnc")

    def hdf5(self):
        for options in ({}, {"compression": "gzip", "shuffle": True}, {"fletcher32": True}):
            with h5py.File(self.folder / "a.h5", "w") as file:
                file.create_dataset("g/data", data=SCAN.values, **options)
                file["g"].attrs.update(NX_class="NXdata", signal="data", axes=np.bytes_("z:y:x"))
                file["g/x"] = np.arange(4.0)
            yield files(self.folder / "a.h5")

    def dicom(self):
        yield files(self.folder / "ct")
        yield files(self.export("derived/", source="ct"))
        first = scans.dicom_slices(SCAN, SpecificCharacterSet="\\ISO 2022 IR 87", PatientName="X")[
            0
        ]
        [plain] = scans.write_dicom([first], self.folder / "one")
        for command in ["dcmconv +ti", "dcmconv +tb", "dcmconv +td", "dcmcjpls", "dcmcrle"]:
            subprocess.run([*command.split(), plain, self.folder / "x.dcm"], check=True)
            yield files(self.folder / "x.dcm")
        stream = io.BytesIO()
        Image.fromarray(first.pixel_array.view("u2")).save(stream, "JPEG2000", no_jp2=True)
        first.PixelData = pydicom.encaps.encapsulate([stream.getvalue()])
        first.file_meta.TransferSyntaxUID = pydicom.uid.JPEG2000Lossless
        yield files(*scans.write_dicom([first], self.folder / "one"))
        enhanced, *_ = slices = scans.dicom_slices(SCAN)
        enhanced.NumberOfFrames = len(slices)
        enhanced.PixelData = SCAN.values.T.tobytes()
        enhanced.PerFrameFunctionalGroupsSequence = [
            scans.group(
                PlanePositionSequence=scans.group(ImagePositionPatient=ds.ImagePositionPatient),
                PixelValueTransformationSequence=scans.group(RescaleSlope=ds.InstanceNumber),
            )[0]
            for ds in slices
        ]
        yield files(*scans.write_dicom([enhanced], self.folder / "one"))
        dose = multiframe.bare(SCAN, GridFrameOffsetVector=[0, 2, 4, 6], FrameTime=5)
        for ds in (dose, multiframe.siemens_mosaic(SCAN)):
            yield files(*scans.write_dicom([ds], self.folder / "one"))

    def labels(self):
        scans.write_nifti(scans.Scan(SCAN.values, np.eye(4)), self.folder / "upright.nii")
        for name in ["l.dcm", "l.rtstruct.dcm", "l.seg.nrrd", "l.nii", "l.raw", "l.ome.zarr"]:
            yield files(self.export(name, option="--labels", source="upright.nii"))

    def raw(self):
        voxels = SCAN.values.tobytes()
        sidecar = "ObjectFileName: a.raw\nResolution: 6 5 4\nSliceThickness: 1 1 2\nFormat: SHORT\n"
        yield bundle([("a.dat", sidecar), ("a.raw", voxels)])
        yield bundle([("core_6x5x4_int16.raw", voxels)])

    def zarr(self):
        yield files(self.export("a.ome.zarr"))
        inner = [codecs.BytesCodec(), codecs.ZstdCodec(), codecs.Crc32cCodec()]
        for version, options in [
            (2, {"order": "F", "compressors": None}),
            (3, {"compressors": codecs.GzipCodec(), "dimension_names": "zyx"}),
            (3, {"filters": [codecs.TransposeCodec(order=(2, 0, 1))], "compressors": None}),
            (3, {"serializer": codecs.ShardingCodec(chunk_shape=(2, 5, 3), codecs=inner),
                 "compressors": None}),
        ]:  # fmt: skip
            path = self.folder / "b.zarr"
            zarr.create_array(
                path, data=SCAN.values.T, chunks=(4, 5, 6), zarr_format=version, overwrite=True,
                **options,
            )  # fmt: skip
            yield files(path)

    def zip(self):
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with zipfile.ZipFile(self.folder / "a.zip", "w", method) as archive:
                archive.write(self.folder / "scan.nii", "study/../scan.nii")
                archive.writestr("study/", "")
            yield files(self.folder / "a.zip")

    def recipe(self):
        yield from map(files, sorted((ROOT / "data/recipes").iterdir()))
        manual = (ROOT / "docs/operations.md").read_text()
        for section in manual.split("\n## ")[1:]:
            example = section.partition("For example: `")[2].partition("`")[0]
            yield bundle([("recipe", example or section.split()[0])])

    def looks(self):
        yield from map(files, sorted((ROOT / "data/presets").iterdir()))
        yield files(ROOT / "tests/formats/views-1.json")
        region = {"values": [0, 9], "gradients": [1, 2], "opacity": 1}
        points = [{"value": value, "color": [1, 1, 1], "opacity": 1} for value in (0, 1)]
        look = {"cinematic": {"focus": [1, 2, 3]}, "points": points, "regions": [region]}
        frames = [{"appearance": look, "figure": {"layout": "four"}}, {"turn": [9, 0], "zoom": 2}]
        curve = {"kind": "Curve", "points": [[0, 0, 0], [1, 2, 3], [0, 5, 1]], "normal": [0, 0, 1]}
        yield bundle([("keys.json", json.dumps({"version": 1, "key_frames": frames}))])
        yield bundle([("views.json", json.dumps({"version": 1, "key_frames": frames} | frames[0]))])
        yield bundle([("measurements.json", json.dumps([curve]))])

    def panorama(self):
        import mitsuba

        mitsuba.set_variant("scalar_rgb")
        for name in ("a.hdr", "a.exr"):
            path = self.export("a.nii").with_name(name)
            mitsuba.Bitmap(np.arange(8 * 16 * 3, dtype="float32").reshape(8, 16, 3)).write(
                str(path)
            )
            yield files(path)

    def classifier(self):
        yield files(ROOT / "tests/formats/classifier-1.json")

    def transform(self):
        image = SimpleITK.ReadImage(self.folder / "scan.nii")
        euler = SimpleITK.Euler3DTransform((1, 2, 3), 0.1, 0.2, 0.3, (4, 5, 6))
        field = SimpleITK.Compose(
            [SimpleITK.Cast(image[:2, :2, :2], SimpleITK.sitkFloat64) * 1e-3] * 3
        )
        SimpleITK.WriteImage(field, self.folder / "field.nii")
        yield files(self.folder / "field.nii")
        spline = SimpleITK.BSplineTransformInitializer(image)
        parts = [
            euler,
            SimpleITK.ScaleSkewVersor3DTransform(),
            SimpleITK.DisplacementFieldTransform(field),
        ]
        for name, transform in [
            ("a.tfm", SimpleITK.CompositeTransform(parts)),
            ("b.tfm", spline),
            ("c.mat", euler),
        ]:
            SimpleITK.WriteTransform(transform, self.folder / name)
            yield files(self.folder / name)

    def workspace(self):
        moved = [
            "--image=b=scan.nii",
            "--step=register in=b type=deformable",
            "--with-labels=b=m.nii",
        ]
        self.export("m.nii", option="--labels")
        with zipfile.ZipFile(self.export("moved.vxs", *moved)) as archive:
            yield bundle((name, archive.read(name)) for name in archive.namelist())
        with zipfile.ZipFile(
            self.export("a.vxs", "--with-labels", self.export("m.nii", option="--labels"))
        ) as archive:
            entries = {name: archive.read(name) for name in archive.namelist()}
        yield bundle(entries.items())
        manifest = json.loads(entries["workspace.json"])
        dataset = pydicom.filebase.DicomBytesIO()
        dataset.is_little_endian, dataset.is_implicit_VR = True, False
        pydicom.filewriter.write_dataset(dataset, scans.group(PatientName="X", Rows=5)[0])
        image = {"class": "1", "instance": "2", "frame": 0, "position": [0, 0, 0]}
        manifest["source"]["spacing"] = [1, 2, 3]
        manifest["source"]["fingerprint"]["excerpt"] = {
            "of": [20, 20, 20], "from": [1, 2, 3], "size": [12, 5, 4], "bin": [2, 1, 1],
        }  # fmt: skip
        manifest["source"]["details"] = {
            "range": [0, 9], "type": "int16", "modality": "CT", "unit": "HU", "description": "",
            "notices": [], "inverted": False, "window": [0, 5],
            "dicom": {"study": "1", "series": "2", "frameOfReference": "3", "images": [image]},
        }  # fmt: skip
        entries["workspace.json"] = json.dumps(manifest)
        entries["source/voxels.raw"] = SCAN.values.tobytes()
        entries["source/attributes.dcm"] = dataset.getvalue()
        yield bundle(entries.items())

    def journal(self):
        first = {"base": 1, "time": 5, "source": "/a", "file": [255], "holdsSource": True}
        first["steps"] = [{"at": 0, "remove": 0, "add": "median\notsu\n"}]
        second = {"time": 6, "views": "{}", "measurements": "[]"}
        second["steps"] = [{"at": 1, "remove": 1, "add": "# off: fill-holes\n"}]
        yield bundle([("changes", f"{json.dumps(first)}\n{json.dumps(second)}")])


def main(cli, target):
    with tempfile.TemporaryDirectory() as folder:
        seeds = Seeds(cli, Path(folder))
        for parser in [name for name in vars(Seeds) if name != "export" and name[0] != "_"]:
            (target / parser).mkdir(parents=True, exist_ok=True)
            for number, seed in enumerate(getattr(seeds, parser)()):
                (target / parser / str(number)).write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
