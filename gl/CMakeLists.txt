find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenExr REQUIRED IMPORTED_TARGET OpenEXR)
pkg_check_modules(Stb REQUIRED IMPORTED_TARGET stb)
find_program(GLAD glad REQUIRED)
find_package(Freetype REQUIRED)
find_file(DEJAVU_SANS DejaVuSans.ttf PATHS /usr/share/fonts/truetype/dejavu REQUIRED)

# The loader is generated from the specification that glad ships, with no download. It opens libEGL
# at run time, so commands that draw nothing start on a machine without it.
set(glad_dir ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(
  OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/src/egl.c
  BYPRODUCTS ${glad_dir}/include/glad/gl.h ${glad_dir}/include/glad/egl.h
  COMMAND ${GLAD} --reproducible --quiet --api gl:core=4.5,egl=1.5 --out-path ${glad_dir}
          --extensions EGL_EXT_device_base,EGL_EXT_platform_base,EGL_EXT_platform_device c
  COMMENT "Generating the OpenGL loader" VERBATIM)
add_library(glad STATIC ${glad_dir}/src/gl.c ${glad_dir}/src/egl.c)
target_include_directories(glad SYSTEM PUBLIC ${glad_dir}/include)
target_compile_definitions(glad PUBLIC EGL_NO_X11)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB texts CONFIGURE_DEPENDS shaders/* ${PROJECT_SOURCE_DIR}/data/presets/*.json
     ${PROJECT_SOURCE_DIR}/data/colormaps/*.csv)
add_library(voxelsmith_gl STATIC ${sources})
voxelsmith_join_folders(voxelsmith_gl ${CMAKE_CURRENT_SOURCE_DIR})
voxelsmith_embed(voxelsmith_gl ${texts})
set_source_files_properties(marks/lettering.cpp PROPERTIES
  COMPILE_DEFINITIONS VOXELSMITH_FONT="${DEJAVU_SANS}" OBJECT_DEPENDS ${DEJAVU_SANS})
target_link_libraries(voxelsmith_gl
  PUBLIC voxelsmith_volume glad
  PRIVATE Freetype::Freetype nlohmann_json::nlohmann_json PkgConfig::OpenExr
          PkgConfig::Stb ${CMAKE_DL_LIBS})
