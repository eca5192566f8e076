#include "python/src/bindings.hpp"

#include "python/src/engines.hpp"
#include "volume/core/text.hpp"
#include "volume/io/dicom/image.hpp"

namespace vxs::python {
namespace {

/// Raises the package's exception for each failure, including those that would be bugs.
void translate(const std::exception_ptr& failure, void* /*payload*/) {
  const auto raise = [](const char* kind, const std::string& message) {
    const nb::object text =
        nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
    PyErr_SetObject(nb::module_::import_("voxelsmith._errors").attr(kind).ptr(), text.ptr());
  };
  try {
    std::rethrow_exception(failure);
  } catch (const UsageError& error) {
    raise("UsageError", error.what());
  } catch (const OutOfMemory& error) {
    raise("OutOfMemoryError", error.what());
  } catch (const std::bad_alloc&) {
    raise("OutOfMemoryError", "out of memory");
  } catch (const std::exception& error) {
    raise("Error", error.what());
  }
}

}  // namespace
}  // namespace vxs::python

// NOLINTNEXTLINE(performance-unnecessary-value-param,*-identifier-naming): the macro declares it
NB_MODULE(_core, module) {
  using namespace vxs::python;
  nb::register_exception_translator(translate);
  module.attr("version") = VOXELSMITH_VERSION;
  module.def("load_dicom_dictionary", vxs::dicom::loadDictionary);
  nb::class_<SharedEngine>(module, "Engine")
      .def_prop_ro("gpu", [](const SharedEngine& engine) { return engine.gpu(); })
      .def_prop_ro("stream", &SharedEngine::stream);
  module.def("cpu_engine", makeCpuEngine);
  module.def("gpu_engine", gpuEngine, nb::arg("index").none());
  module.def("trim_gpu_engines", trimGpuEngines);
  bindSteps(module);
  bindVolumes(module);
  bindDocuments(module);
}
