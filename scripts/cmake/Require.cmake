# Stops with the name of the Debian package that a missing dependency is in.

# voxelsmith_require(VARIABLE WHAT PACKAGE) stops unless VARIABLE says that WHAT was found.
function(voxelsmith_require variable what package)
  if(NOT ${variable})
    message(FATAL_ERROR "Cannot find ${what}. On Debian, run: apt-get install ${package}")
  endif()
endfunction()

# voxelsmith_find_package(PACKAGE NAME [ARGUMENT...]) is find_package(NAME ARGUMENT...).
macro(voxelsmith_find_package package name)
  find_package(${name} ${ARGN} QUIET)
  voxelsmith_require(${name}_FOUND ${name} ${package})
endmacro()

# voxelsmith_find_module(PACKAGE PREFIX MODULE) makes the target PkgConfig::PREFIX.
macro(voxelsmith_find_module package prefix module)
  pkg_check_modules(${prefix} QUIET IMPORTED_TARGET ${module})
  voxelsmith_require(${prefix}_FOUND ${module} ${package})
endmacro()
