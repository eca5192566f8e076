voxelsmith_find_package(libdcmtk-dev DCMTK CONFIG)
voxelsmith_find_package(libtbb-dev TBB)
voxelsmith_find_package(libtiff-dev TIFF 4.5)
voxelsmith_find_package(zlib1g-dev ZLIB)
voxelsmith_find_package(libpugixml-dev pugixml)
voxelsmith_find_package(pkgconf PkgConfig)
voxelsmith_find_module(libopenjp2-7-dev OpenJPEG libopenjp2)
voxelsmith_find_module(libzip-dev Zip libzip)
voxelsmith_find_module(libdeflate-dev Deflate libdeflate)
voxelsmith_find_module(libblosc-dev Blosc blosc)
voxelsmith_find_module(libzstd-dev Zstd libzstd)
voxelsmith_find_module(liblzf-dev Lzf liblzf)
voxelsmith_find_module(libspng-dev Spng spng)
voxelsmith_find_module(libturbojpeg0-dev TurboJpeg libturbojpeg)
voxelsmith_find_module(libqhull-dev Qhull qhull_r)
# HDF5 is linked statically. Its shared library loads curl and some thirty more at each start, for
# a network driver that Voxelsmith must never use.
voxelsmith_find_module(libhdf5-dev Hdf5 hdf5-serial)
find_library(HDF5_ARCHIVE libhdf5.a HINTS ${Hdf5_LIBRARY_DIRS})
voxelsmith_require(HDF5_ARCHIVE libhdf5.a libhdf5-dev)
find_library(SZIP_LIBRARY sz)
voxelsmith_require(SZIP_LIBRARY libsz libaec-dev)
# Debian's NIFTIConfig.cmake names files that the package does not ship.
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti)
find_library(NIFTI_LIBRARY nifti2)
voxelsmith_require(NIFTI_INCLUDE_DIR nifti2_io.h libnifti2-dev)
voxelsmith_require(NIFTI_LIBRARY libnifti2 libnifti2-dev)
find_path(VIGRA_INCLUDE_DIR vigra/random_forest.hxx)
voxelsmith_require(VIGRA_INCLUDE_DIR VIGRA libvigraimpex-dev)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(voxelsmith_volume STATIC ${sources})
# GCC's unroll-and-jam merges passes over a block of voxels into one loop that it cannot vectorise.
target_compile_options(voxelsmith_volume PRIVATE
  -fopenmp-simd -fno-math-errno $<$<CXX_COMPILER_ID:GNU>:-fno-loop-unroll-and-jam>)
# These kernels must round alike on every processor, with or without fused multiply-add.
foreach(name arrays connected_components distance_transform fields forest levels masks measuring
    mesh_intersections mesh_smoothing meshes registration statistics unspecialised watershed)
  set_source_files_properties(compute/cpu/${name}.cpp PROPERTIES
    COMPILE_OPTIONS "-ffp-contract=off;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
endforeach()
# A comparison of floats vectorises only if it may not trap.
set_source_files_properties(compute/cpu/denoisers.cpp PROPERTIES
  COMPILE_OPTIONS -fno-trapping-math SKIP_PRECOMPILE_HEADERS ON)
# Qhull's header defines macros with common names.
set_source_files_properties(analysis/convex_hulls.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
voxelsmith_join_folders(voxelsmith_volume core document io model pipeline)
# The folders that launch kernels are otherwise compiled source by source, so that editing a kernel
# rebuilds only the sources that use it.
if(VOXELSMITH_INSTRUMENT)
  voxelsmith_join_folders(voxelsmith_volume algorithms analysis ops streaming)
endif()
# VIGRA's headers use parts of the standard library that C++20 removed, and have an unused template
# that Clang rejects if it parses it.
set_source_files_properties(algorithms/forest/training.cpp analysis/principal_axes.cpp PROPERTIES
  COMPILE_OPTIONS "-std=c++17;$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing>"
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(voxelsmith_volume SYSTEM PRIVATE ${NIFTI_INCLUDE_DIR} ${Hdf5_INCLUDE_DIRS} ${VIGRA_INCLUDE_DIR})
target_link_libraries(voxelsmith_volume
  PUBLIC voxelsmith_options fmt::fmt glm::glm
  PRIVATE DCMTK::dcmdata DCMTK::dcmiod DCMTK::dcmjpeg DCMTK::dcmjpls
          PkgConfig::Blosc PkgConfig::Deflate PkgConfig::OpenJPEG PkgConfig::Zip PkgConfig::Zstd
          PkgConfig::Lzf PkgConfig::Qhull PkgConfig::Spng PkgConfig::TurboJpeg pugixml::pugixml
          ${HDF5_ARCHIVE} ${SZIP_LIBRARY} ${CMAKE_DL_LIBS}
          nlohmann_json::nlohmann_json TBB::tbb TIFF::TIFF ZLIB::ZLIB ${NIFTI_LIBRARY})
voxelsmith_compile_for_python(voxelsmith_volume)
voxelsmith_precompile(voxelsmith_volume tbb/parallel_for.h)
