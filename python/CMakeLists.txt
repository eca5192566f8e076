# The Python package. In a build folder it is put together in python/voxelsmith, for the tests.
if(NOT SKBUILD)
  set(Python_EXECUTABLE ${VOXELSMITH_PYTHON})
endif()
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
voxelsmith_require(Python_Development.Module_FOUND "Python's headers" python3-dev)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
find_file(DICOM_DICTIONARY dicom.dic PATHS /usr/share /usr/local/share PATH_SUFFIXES libdcmtk17 libdcmtk18 libdcmtk19 dcmtk)
voxelsmith_require(DICOM_DICTIONARY "DCMTK's dictionary" libdcmtk-dev)

set(package ${CMAKE_CURRENT_BINARY_DIR}/voxelsmith)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp src/*.c)
nanobind_add_module(_core NB_STATIC NB_SUPPRESS_WARNINGS NB_DOMAIN voxelsmith ${sources})
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(_core PRIVATE voxelsmith_cuda)
# The static libraries' symbols stay private, so that they meet no other package's HDF5 or CUDA.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL LINKER:--wrap=stdout LINKER:--wrap=stderr)

file(GLOB modules CONFIGURE_DEPENDS voxelsmith/*.py voxelsmith/py.typed)
set(copied "")
foreach(file IN LISTS modules DICOM_DICTIONARY)
  cmake_path(GET file FILENAME name)
  add_custom_command(OUTPUT ${package}/${name} DEPENDS ${file} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E copy ${file} ${package}/${name})
  list(APPEND copied ${package}/${name})
endforeach()

# The steps' methods and functions, and the stub of the module, are written from the built module.
set(generated ${package}/_methods.py ${package}/_functions.py ${package}/_core.pyi)
add_custom_command(OUTPUT ${generated} DEPENDS _core generate.py voxelsmith/_arguments.py VERBATIM
                   COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py $<TARGET_FILE:_core>)
add_custom_target(python-package ALL DEPENDS ${copied} ${generated})

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION voxelsmith)
  install(FILES ${nanobind_ROOT}/../../nanobind-${nanobind_VERSION}.dist-info/licenses/LICENSE RENAME nanobind
          DESTINATION ${SKBUILD_METADATA_DIR}/licenses/third-party)
  install(FILES ${copied} ${generated} DESTINATION voxelsmith)
endif()
