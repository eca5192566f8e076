#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

// The module `voxelsmith._core`, which only the package's own Python code uses.
namespace vxs::python {

namespace nb = nanobind;

void bindSteps(nb::module_& module);
void bindVolumes(nb::module_& module);
void bindDocuments(nb::module_& module);

}  // namespace vxs::python
