cmake_minimum_required(VERSION 3.25)
project(Voxelsmith VERSION 0.2.0 DESCRIPTION "A volume-rendering workstation" LANGUAGES C CXX)

set(VOXELSMITH_CUDA AUTO CACHE STRING "Build the CUDA engine: ON, OFF, or AUTO if nvcc is found")
option(VOXELSMITH_TESTS "Build the tests and benchmarks" ON)
option(VOXELSMITH_WARNINGS_AS_ERRORS "Fail the build on any compiler warning" OFF)
set(VOXELSMITH_INSTRUMENT "" CACHE STRING "With Clang: address, thread or coverage")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let build folders share objects. The sloppiness is what ccache asks for before
  # it caches anything that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

include(scripts/cmake/Cuda.cmake)
include(scripts/cmake/Embed.cmake)
include(scripts/cmake/Instrument.cmake)
include(scripts/cmake/Precompile.cmake)
include(scripts/cmake/Require.cmake)

# What every target of ours shares.
add_library(voxelsmith_options INTERFACE)
target_include_directories(voxelsmith_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(voxelsmith_options INTERFACE VOXELSMITH_VERSION="${PROJECT_VERSION}")
target_compile_options(voxelsmith_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion>)
if(VOXELSMITH_WARNINGS_AS_ERRORS)
  target_compile_options(voxelsmith_options INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()

# The Python module links such a library. Nothing replaces its functions, so they stay as fast.
function(voxelsmith_compile_for_python target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
endfunction()

voxelsmith_find_package(libfmt-dev fmt)
voxelsmith_find_package(libglm-dev glm)
voxelsmith_find_package(nlohmann-json3-dev nlohmann_json)

add_subdirectory(volume)
# pip builds the Python package alone, which needs neither OpenGL nor Qt.
if(SKBUILD)
  add_subdirectory(cuda)
  add_subdirectory(python)
  return()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets OpenGLWidgets Svg)
add_subdirectory(gl)
add_subdirectory(cuda)
add_subdirectory(ui)
add_subdirectory(app)

# No voxel passes through these two, and they compile much faster so.
foreach(target voxelsmith_ui voxelsmith_app)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

voxelsmith_precompile(voxelsmith_gl)
voxelsmith_precompile(voxelsmith_ui ${VOXELSMITH_QT_HEADERS})
voxelsmith_precompile(voxelsmith_app)

if(VOXELSMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(NOT VOXELSMITH_INSTRUMENT)
    add_subdirectory(python)
  endif()
endif()

include(scripts/cmake/Install.cmake)
