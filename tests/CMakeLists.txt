find_package(Catch2 CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

add_library(test_support STATIC support/main.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC hardwire::hardwire Catch2::Catch2 rapidcheck)
target_compile_options(test_support PRIVATE -O0)
target_compile_definitions(test_support PUBLIC HARDWIRE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Never built. clang-tidy reads every folder's tests as this one unit, in a third of the time.
add_library(all_tests OBJECT EXCLUDE_FROM_ALL)
set_target_properties(all_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The program test_<folder>, from the .cpp files of the calling folder. They are compiled as one
# unit, since parsing the headers costs more than the tests do. Cases tagged [data] need the large
# sets, and form a test of their own that is reported as skipped without them.
function(hardwire_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "DATA" "" "LIBRARIES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${folder} ${sources})
  set_target_properties(test_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(test_${folder} PRIVATE test_support ${arg_LIBRARIES})
  target_sources(all_tests PRIVATE ${sources})
  target_link_libraries(all_tests PRIVATE test_support ${arg_LIBRARIES})
  target_compile_definitions(all_tests PRIVATE "$<TARGET_PROPERTY:test_${folder},COMPILE_DEFINITIONS>")
  # Compiling takes far longer than running. A folder may ask for another level after this.
  target_compile_options(test_${folder} PRIVATE -O1)
  add_test(NAME ${folder} COMMAND test_${folder} "~[data]")
  if(arg_DATA)
    add_test(NAME ${folder}_data COMMAND test_${folder} "[data]")
    set_tests_properties(${folder}_data PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS folders)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Likewise never built: the code of all programs but the examples as one unit, each main under a name of its own.
if(TARGET hardwire AND HARDWIRE_BUILD_BENCHMARKS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    ../benchmarks/*.cpp ../tools/*.cpp axi/*.cpp machines/*.cpp)
  # The consumer's headers of weights are not written yet, so a trained example stands in for them.
  file(CONFIGURE OUTPUT generated/consumer.cpp CONTENT [[
#include <hardwire/model/freeze.hpp>
#include "models/iris_ttn.hpp"
#include "packaging/consumer/check_engines.hpp"
#include "packaging/consumer/tiny.hpp"
#include "trained/iris_ttn_weights.hpp"
int main() {
  constexpr auto& core = hardwire::freeze<iris_ttn, iris_ttn_weights>;
  return check_engines<core, core>(iris_ttn_encoder);
}
]])
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/generated/consumer.cpp)
  find_package(benchmark CONFIG REQUIRED)
  find_package(CLI11 CONFIG REQUIRED)
  add_library(all_programs OBJECT EXCLUDE_FROM_ALL ${sources})
  set_target_properties(all_programs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_UNIQUE_ID main)
  # The thread checks need their stand-in for oneTBB, and the rest can do with it.
  target_include_directories(all_programs PRIVATE . machines/stand_in ../examples ../tools/driver)
  target_compile_options(all_programs PRIVATE -Wno-return-type)
  target_compile_definitions(all_programs PRIVATE HARDWIRE_VERSION="${PROJECT_VERSION}"
    HARDWIRE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(all_programs PRIVATE hardwire::analysis hardwire::emd hardwire::import
    hardwire::train hardwire_eda benchmark::benchmark CLI11::CLI11)
endif()
