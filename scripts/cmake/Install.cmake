# `cmake --install`, and the Debian packages that `cpack` makes.
include(GNUInstallDirs)

# The programs look in their own folder for each other and the MPI module, so all share one folder.
set(home lib/voxelsmith)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/voxelsmith)
set(made ${PROJECT_BINARY_DIR}/install)
file(MAKE_DIRECTORY ${made})
find_package(Python3 REQUIRED)

foreach(program voxelsmith voxelsmith-cli)
  install(TARGETS ${program} DESTINATION ${home})
  file(RELATIVE_PATH target /${CMAKE_INSTALL_BINDIR} /${home}/${program})
  file(CREATE_LINK ${target} ${made}/${program} SYMBOLIC)
  install(FILES ${made}/${program} TYPE BIN)
  install(FILES data/desktop/completion.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [[${Python3_EXECUTABLE}]]
    [[${PROJECT_SOURCE_DIR}/scripts/manual_page.py]] [[$<TARGET_FILE:${program}>]] [[${made}/${program}.1.gz]])")
  install(FILES ${made}/${program}.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endforeach()
if(TARGET voxelsmith-mpi)
  install(TARGETS voxelsmith-mpi DESTINATION ${home} COMPONENT mpi)
endif()

install(FILES data/desktop/voxelsmith.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES data/desktop/voxelsmith.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES data/desktop/voxelsmith.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(DIRECTORY data/presets data/recipes DESTINATION ${CMAKE_INSTALL_DATADIR}/voxelsmith)
install(DIRECTORY docs TYPE DOC)
install(FILES CONTRIBUTING.md README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
# Third-party code in the programs is installed with its notice, as docs/third-party.md lists.
foreach(package fonts-dejavu-core libcli11-dev libglm-dev libhdf5-dev libvigraimpex-dev nlohmann-json3-dev python3-glad)
  install(FILES /usr/share/doc/${package}/copyright OPTIONAL RENAME ${package}
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME voxelsmith)
set(CPACK_PACKAGE_CONTACT "The Voxelsmith project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME voxelsmith)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION
    "It filters, segments, measures and draws CT, MR and micro-CT scans, in a window\nor from the command line. For research, not for diagnosis.")
# These packages are loaded at run time, so dpkg-shlibdeps does not see them.
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_DEPENDS
    "fonts-dejavu-core, libegl1, libgl1-mesa-dri, qt6-qpa-plugins")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SUGGESTS "nvidia-driver, voxelsmith-mpi")
set(CPACK_DEBIAN_MPI_DESCRIPTION "This module lets the ranks of mpirun or srun share a batch.")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_RECOMMENDS ffmpeg)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "voxelsmith (= ${PROJECT_VERSION}), openmpi-bin")
include(CPack)
