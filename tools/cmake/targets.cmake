# The library's interface targets. Inference needs Hana and Highway alone, so the other targets
# exist only where their libraries are found. find_package(hardwire) reads this file too, so that is
# decided on the user's machine. The includer sets hardwire_INCLUDE_DIR, and there _hardwire_imported.

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(hwy 1.0 CONFIG REQUIRED)
find_package(fmt CONFIG QUIET)
find_package(nlohmann_json CONFIG QUIET)
find_package(TBB CONFIG QUIET)
find_package(Eigen3 3.4 CONFIG QUIET)
find_package(ZLIB QUIET)
find_package(pegtl 3 CONFIG QUIET)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(hardwire_zip QUIET IMPORTED_TARGET GLOBAL libzip)
  pkg_check_modules(hardwire_hdf5 QUIET IMPORTED_TARGET GLOBAL hdf5>=1.10.5)
endif()
find_library(HARDWIRE_CSV_LIBRARY csv)
find_path(HARDWIRE_CSV_INCLUDE_DIR csv.h)
if(HARDWIRE_CSV_LIBRARY AND HARDWIRE_CSV_INCLUDE_DIR AND NOT TARGET libcsv::libcsv)
  add_library(libcsv::libcsv UNKNOWN IMPORTED GLOBAL)
  set_target_properties(libcsv::libcsv PROPERTIES IMPORTED_LOCATION ${HARDWIRE_CSV_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${HARDWIRE_CSV_INCLUDE_DIR})
endif()
find_path(HARDWIRE_LEMON_INCLUDE_DIR lemon/network_simplex.h)
if(HARDWIRE_LEMON_INCLUDE_DIR AND NOT TARGET lemon::headers)
  add_library(lemon::headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(lemon::headers INTERFACE ${HARDWIRE_LEMON_INCLUDE_DIR})
endif()

function(hardwire_library name)
  foreach(dependency IN LISTS ARGN)
    if(NOT TARGET ${dependency})
      message(STATUS "hardwire::${name} is left out: ${dependency} was not found")
      return()
    endif()
  endforeach()
  if(_hardwire_imported)
    set(target hardwire::${name})
    add_library(${target} INTERFACE IMPORTED)
  else()
    set(target hardwire_${name})
    add_library(${target} INTERFACE)
    add_library(hardwire::${name} ALIAS ${target})
  endif()
  target_link_libraries(${target} INTERFACE ${ARGN})
  set(_hardwire_${name} ${target} PARENT_SCOPE)  # An alias cannot be given properties.
endfunction()

hardwire_library(hardwire Boost::headers hwy::hwy)
target_include_directories(${_hardwire_hardwire} INTERFACE "${hardwire_INCLUDE_DIR}")
target_compile_features(${_hardwire_hardwire} INTERFACE cxx_std_20)
# Freezing and gate synthesis run in the compiler, far past its default limits.
target_compile_options(${_hardwire_hardwire} INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fconstexpr-ops-limit=68719476736;-fconstexpr-loop-limit=2147483647>"
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-fconstexpr-steps=2147483647>")

hardwire_library(emd hardwire::hardwire lemon::headers)
hardwire_library(rtl hardwire::hardwire fmt::fmt nlohmann_json::nlohmann_json)
hardwire_library(train hardwire::hardwire fmt::fmt nlohmann_json::nlohmann_json TBB::tbb
  Eigen3::Eigen)
hardwire_library(io hardwire::hardwire fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB
  PkgConfig::hardwire_zip libcsv::libcsv)
if(TARGET hardwire::io AND TARGET PkgConfig::hardwire_hdf5)
  target_link_libraries(${_hardwire_io} INTERFACE PkgConfig::hardwire_hdf5)
  target_compile_definitions(${_hardwire_io} INTERFACE HARDWIRE_HAS_HDF5)
endif()
hardwire_library(import hardwire::io taocpp::pegtl)
hardwire_library(analysis hardwire::hardwire fmt::fmt nlohmann_json::nlohmann_json)
