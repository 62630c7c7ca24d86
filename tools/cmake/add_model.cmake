# hardwire_add_model(<name> HEADER <file> TYPE <type> [WEIGHTS <file>] [EXCLUDE_FROM_ALL])
#
# Adds the programs train_<name> and emit_<name> for the model <type>, which HEADER declares.
# emit_<name> is built from the header that `train_<name> --header` writes. That is looked for at
# WEIGHTS, by default <name>_weights.hpp beside HEADER; until it exists, emit_<name> says so.
#
# hardwire_add_search(<name> HEADER <file> GRID <grid> [EXCLUDE_FROM_ALL])
#
# Adds the program search_<name>, which trains and ranks the types of <grid>. HEADER declares it.

include_guard(GLOBAL)

option(HARDWIRE_NATIVE "Compile for this machine's processor" ON)
option(HARDWIRE_OPTIMISE_TRAINERS "Optimise the trainers in a Debug build, or one of no type" ON)

# A trainer or the hardwire program runs where it is built, and is useless unless optimised. Missing
# cells are NaN, which a project's -ffast-math would hide.
function(_hardwire_optimise target)
  target_compile_options(${target} PRIVATE -fno-fast-math)
  if(HARDWIRE_OPTIMISE_TRAINERS)
    target_compile_options(${target} PRIVATE "$<$<OR:$<CONFIG:>,$<CONFIG:Debug>>:-O2>")
  endif()
  if(HARDWIRE_NATIVE AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "-m(arch|cpu)=")
    target_compile_options(${target} PRIVATE -march=native)
  endif()
endfunction()

# The drivers hold all of training and emitting. Each is compiled once, for all models.
function(_hardwire_add_driver kind source)
  if(TARGET hardwire_${kind}_driver)
    return()
  endif()
  foreach(library IN LISTS ARGN)
    if(NOT TARGET ${library})
      message(FATAL_ERROR "hardwire's programs need ${library}, but a library that it uses was not "
        "found. On Debian or Ubuntu, install libfmt-dev, nlohmann-json3-dev, libtbb-dev, "
        "libeigen3-dev, zlib1g-dev, libzip-dev, libcsv-dev, liblemon-dev and pkg-config.")
    endif()
  endforeach()
  find_package(CLI11 CONFIG REQUIRED)

  set(driver hardwire_${kind}_driver)
  add_library(${driver} STATIC EXCLUDE_FROM_ALL "${drivers}/${source}")
  target_include_directories(${driver} PUBLIC "${drivers}")
  target_link_libraries(${driver} PUBLIC hardwire::hardwire PRIVATE ${ARGN} CLI11::CLI11)
  if(kind STREQUAL "train")
    _hardwire_optimise(${driver})
  endif()
endfunction()

function(_hardwire_add_train_driver)
  _hardwire_add_driver(train train.cpp hardwire::train hardwire::io hardwire::emd)
endfunction()

# Checks the caller's name and HEADER, and sets its header and drivers.
function(_hardwire_check_arguments caller)
  if(NOT name MATCHES "^[A-Za-z](_?[A-Za-z0-9])*$")
    message(FATAL_ERROR "${caller}: the name \"${name}\" is also used in C++ and Verilog, "
      "so it must be letters and digits, a letter first, with single underscores between")
  endif()
  cmake_path(ABSOLUTE_PATH arg_HEADER NORMALIZE OUTPUT_VARIABLE header)
  if(NOT EXISTS "${header}")
    message(FATAL_ERROR "${caller}: ${header} does not exist")
  endif()
  cmake_path(SET drivers NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../driver")
  set(header "${header}" PARENT_SCOPE)
  set(drivers "${drivers}" PARENT_SCOPE)
endfunction()

function(hardwire_add_model name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EXCLUDE_FROM_ALL" "HEADER;TYPE;WEIGHTS" "")
  if(NOT DEFINED arg_HEADER OR NOT DEFINED arg_TYPE OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: hardwire_add_model(<name> HEADER <file> TYPE <type> "
      "[WEIGHTS <file>] [EXCLUDE_FROM_ALL])")
  endif()
  _hardwire_check_arguments(hardwire_add_model)
  if(DEFINED arg_WEIGHTS)
    cmake_path(ABSOLUTE_PATH arg_WEIGHTS NORMALIZE OUTPUT_VARIABLE weights)
  else()
    cmake_path(REPLACE_FILENAME header ${name}_weights.hpp OUTPUT_VARIABLE weights)
  endif()

  # Unlike if(EXISTS), a glob is tried again on every build, so the header is noticed once written.
  string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${weights}")
  file(GLOB HARDWIRE_IS_TRAINED CONFIGURE_DEPENDS "${pattern}")

  _hardwire_add_train_driver()
  _hardwire_add_driver(emit model_entry_emit.cpp hardwire::rtl)

  foreach(kind IN ITEMS train emit)
    set(unit "${CMAKE_CURRENT_BINARY_DIR}/generated/${kind}_${name}.cpp")
    configure_file("${drivers}/model_entry_${kind}.cpp.in" "${unit}" @ONLY)
    add_executable(${kind}_${name} "${unit}")
    target_link_libraries(${kind}_${name} PRIVATE hardwire_${kind}_driver)
    set_target_properties(${kind}_${name} PROPERTIES EXCLUDE_FROM_ALL ${arg_EXCLUDE_FROM_ALL})
  endforeach()
endfunction()

function(hardwire_add_search name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EXCLUDE_FROM_ALL" "HEADER;GRID" "")
  if(NOT DEFINED arg_HEADER OR NOT DEFINED arg_GRID OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
      "usage: hardwire_add_search(<name> HEADER <file> GRID <grid> [EXCLUDE_FROM_ALL])")
  endif()
  _hardwire_check_arguments(hardwire_add_search)

  # The first search joins the trainers' unit, so that training is still compiled once. It starts
  # gnuplot through Boost.Process.
  _hardwire_add_train_driver()
  get_target_property(sources hardwire_train_driver SOURCES)
  if(NOT "${drivers}/search.cpp" IN_LIST sources)
    find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
    find_package(Threads REQUIRED)
    target_sources(hardwire_train_driver PRIVATE "${drivers}/search.cpp")
    target_include_directories(hardwire_train_driver PRIVATE "${drivers}/..")
    target_link_libraries(hardwire_train_driver PRIVATE Boost::filesystem Threads::Threads)
    set_target_properties(hardwire_train_driver PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()

  set(unit "${CMAKE_CURRENT_BINARY_DIR}/generated/search_${name}.cpp")
  configure_file("${drivers}/search_entry.cpp.in" "${unit}" @ONLY)
  add_executable(search_${name} "${unit}")
  target_link_libraries(search_${name} PRIVATE hardwire_train_driver)
  set_target_properties(search_${name} PROPERTIES EXCLUDE_FROM_ALL ${arg_EXCLUDE_FROM_ALL})
endfunction()
