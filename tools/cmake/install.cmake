# Install rules, the package files of the build and install trees, and the Debian package.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(tools_dir ${CMAKE_INSTALL_DATADIR}/hardwire)

function(write_package_files folder to_headers to_helpers to_program)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/hardwireConfig.cmake.in
    ${folder}/hardwireConfig.cmake @ONLY)
  write_basic_package_version_file(${folder}/hardwireConfigVersion.cmake
    COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
endfunction()

# In either tree the program's folder lies in the prefix, so it can tell a project where to look.
set(program hardwire${CMAKE_EXECUTABLE_SUFFIX})
write_package_files(${PROJECT_BINARY_DIR} ${hardwire_INCLUDE_DIR} ${CMAKE_CURRENT_LIST_DIR}
  bin/${program})
foreach(kind IN ITEMS INCLUDEDIR BINDIR)
  file(RELATIVE_PATH to_${kind} ${CMAKE_INSTALL_FULL_DATADIR}/hardwire/cmake
    ${CMAKE_INSTALL_FULL_${kind}})
endforeach()
set(staged ${PROJECT_BINARY_DIR}/to_install)
write_package_files(${staged} ${to_INCLUDEDIR} . ${to_BINDIR}/${program})

install(DIRECTORY include/hardwire TYPE INCLUDE)
install(FILES ${staged}/hardwireConfig.cmake ${staged}/hardwireConfigVersion.cmake
  tools/cmake/targets.cmake tools/cmake/add_model.cmake DESTINATION ${tools_dir}/cmake)
# The drivers are compiled in the user's project, and share some of the program's headers.
install(DIRECTORY tools/driver tools/eda tools/plot DESTINATION ${tools_dir})
install(DIRECTORY tools/hardwire DESTINATION ${tools_dir} FILES_MATCHING PATTERN *.hpp)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)
if(HARDWIRE_BUILD_TOOLS)
  install(TARGETS hardwire)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "hardwire maintainers" CACHE STRING "The Debian package's maintainer")
  set(CPACK_PACKAGE_DESCRIPTION "\
A header-only C++20 library for lookup-table, weightless and tree tensor
networks. From one type come a trainer, truth tables, a SIMD CPU path and a
Verilog core. This package has the headers, the CMake package, the manual and
the hardwire program.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  # Depends: what the program links to, and inference. Recommends: training and verifying.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libboost-dev (>= 1.74), libhwy-dev (>= 1.0)")
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ (>= 4:12)" "cmake (>= 3.22)" make pkg-config
    libboost-filesystem-dev libcli11-dev libcsv-dev libeigen3-dev libfmt-dev libhdf5-dev
    liblemon-dev libtbb-dev libzip-dev nlohmann-json3-dev tao-pegtl-dev zlib1g-dev
    iverilog verilator)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gnuplot-nox, nextpnr-ice40, yosys")
  include(CPack)
endif()
