find_package(DCMTK REQUIRED CONFIG)
find_package(TBB REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenJPEG REQUIRED IMPORTED_TARGET libopenjp2)
pkg_check_modules(Zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(Deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(Blosc REQUIRED IMPORTED_TARGET blosc)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(Lzf REQUIRED IMPORTED_TARGET liblzf)
pkg_check_modules(Spng REQUIRED IMPORTED_TARGET spng)
pkg_check_modules(TurboJpeg REQUIRED IMPORTED_TARGET libturbojpeg)
pkg_check_modules(Qhull REQUIRED IMPORTED_TARGET qhull_r)
find_package(pugixml REQUIRED)
# HDF5 is linked statically. Its shared library loads curl and some thirty more at each start, for
# a network driver that Voxelsmith must never use.
pkg_check_modules(Hdf5 REQUIRED hdf5-serial)
find_library(HDF5_ARCHIVE libhdf5.a HINTS ${Hdf5_LIBRARY_DIRS} REQUIRED)
find_library(SZIP_LIBRARY sz REQUIRED)
# Debian's NIFTIConfig.cmake names files that the package does not ship.
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)
find_path(VIGRA_INCLUDE_DIR vigra/random_forest.hxx REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(voxelsmith_volume STATIC ${sources})
# GCC's unroll-and-jam merges passes over a block of voxels into one loop that it cannot vectorise.
target_compile_options(voxelsmith_volume PRIVATE
  -fopenmp-simd -fno-math-errno $<$<CXX_COMPILER_ID:GNU>:-fno-loop-unroll-and-jam>)
# These kernels must round alike on every processor, with or without fused multiply-add.
foreach(name connected_components distance_transform fields forest levels masks measuring meshes registration statistics unspecialised watershed)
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
