"""Writes MINC files through SciPy and h5py, and VGI descriptions."""

import h5py
import numpy as np
import scans
from scipy.io import netcdf_file

VALUES = np.random.default_rng(0).integers(0, 120, (2, 9, 6, 7))


def minc_parts(order):
    """The attributes of each dimension, and the real range of each slice."""
    directions = scans.random_scan().affine[:3, :3] / [0.5, 0.8, 2]
    dimensions = {
        f"{axis}space": {"start": 9.0 * i - 7, "step": [1.5, -2, 3][i], "spacing": b"regular__"}
        | {"direction_cosines": directions[:, i]}
        for i, axis in enumerate("xyz")
    }
    low = np.linspace(-3, 2, 18).reshape(2, 9)
    time = {"start": 0.0, "step": 2.0, "spacing": b"regular__"}
    return {"time": time} | {f"{a}space": dimensions[f"{a}space"] for a in order}, low, low + 7


def write_minc1(path, order):
    dimensions, *ends = minc_parts(order)
    with netcdf_file(path, "w") as file:
        for (name, attributes), length in zip(dimensions.items(), VALUES.shape, strict=True):
            file.createDimension(name, length)
            variable = file.createVariable(name, "i", ())
            for key, value in attributes.items():
                setattr(variable, key, value)
        for name, end in zip(["image-min", "image-max"], ends, strict=True):
            file.createVariable(name, "d", list(dimensions)[:2])[:] = end
        image = file.createVariable("image", "h", list(dimensions))
        image[:] = (500 * VALUES).astype("uint16").view("int16")
        image.signtype, image.valid_range = b"unsigned", np.array([0.0, 60000])


def write_minc2(path, order):
    dimensions, *ends = minc_parts(order)
    with h5py.File(path, "w") as file:
        for (name, attributes), length in zip(dimensions.items(), VALUES.shape, strict=True):
            own = file.create_dataset(f"minc-2.0/dimensions/{name}", data=0)
            own.attrs.update(attributes | {"length": length, "spacing": np.bytes_("regular__")})
        group = file.create_group("minc-2.0/image/0")
        for name, end in zip(["image-min", "image-max"], ends, strict=True):
            group[name] = end
            group[name].attrs["dimorder"] = np.bytes_(",".join(list(dimensions)[:2]))
        image = group.create_dataset("image", data=VALUES.astype("uint8"), compression="gzip")
        image.attrs.update(dimorder=np.bytes_(",".join(dimensions)), valid_range=[0.0, 200])


def vgi_text(names, depth, resolution="20 20 30", unit="\xb5m"):
    layout = "Datatype = unsigned integer\nBitsPerElement = 16\n"
    files = "".join(
        f"[file{n}]\nSkipHeader = 4\nFileFormat = raw\nName = {name}\nSize = 7 6 {depth}\n{layout}"
        for n, name in enumerate(names, 1)
    )
    geometry = f"{{volumeprimitive1}}\n[geometry]\nresolution = {resolution}\nunit = {unit}\n"
    return f"{{volume1}}\n[representation]\nsize = 7 6 9\n{layout.lower()}{files}{geometry}"
