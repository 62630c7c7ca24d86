cmake_minimum_required(VERSION 3.22)
project(hardwire VERSION 0.2.1 LANGUAGES CXX
  DESCRIPTION "Neural networks that answer in nanoseconds")

option(HARDWIRE_BUILD_TOOLS "Build the hardwire program" ${PROJECT_IS_TOP_LEVEL})
option(HARDWIRE_BUILD_EXAMPLES "Build the examples and their models" ${PROJECT_IS_TOP_LEVEL})
option(HARDWIRE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HARDWIRE_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HARDWIRE_INSTALL "Give rules for cmake --install and CPack" ${PROJECT_IS_TOP_LEVEL})

set(hardwire_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/include)
include(tools/cmake/targets.cmake)
include(tools/cmake/add_model.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/development.cmake)
endif()

foreach(part IN ITEMS tools examples tests benchmarks)
  string(TOUPPER ${part} switch)
  if(HARDWIRE_BUILD_${switch})
    add_subdirectory(${part})
  endif()
endforeach()

if(HARDWIRE_INSTALL)
  include(tools/cmake/install.cmake)
endif()
