hardwire_add_tests(LIBRARIES hardwire::hardwire)
target_compile_options(test_search PRIVATE -O0)

hardwire_add_search(mixed HEADER grids.hpp GRID mixed_grid)
hardwire_add_search(values HEADER grids.hpp GRID value_grid)

if(TARGET hardwire)
  find_program(HARDWIRE_PYTHON python3 HINTS /usr/bin REQUIRED)
  add_test(NAME search_programs
    COMMAND ${HARDWIRE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_search.py)
  set_property(TEST search_programs PROPERTY ENVIRONMENT HARDWIRE_PROGRAM=$<TARGET_FILE:hardwire>
    SEARCH_MIXED=$<TARGET_FILE:search_mixed> SEARCH_VALUES=$<TARGET_FILE:search_values>)
endif()
