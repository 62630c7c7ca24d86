if(NOT TARGET hardwire)
  return()
endif()

# The distribution's numpy belongs to the distribution's Python, which may not be first on the PATH.
find_program(HARDWIRE_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME programs COMMAND ${HARDWIRE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_hardwire.py)
set_tests_properties(programs PROPERTIES ENVIRONMENT HARDWIRE_PROGRAM=$<TARGET_FILE:hardwire>)
add_test(NAME programs_values
  COMMAND ${HARDWIRE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_values.py)
set_tests_properties(programs_values PROPERTIES ENVIRONMENT HARDWIRE_PROGRAM=$<TARGET_FILE:hardwire>)
add_test(NAME programs_diversity
  COMMAND ${HARDWIRE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_diversity.py)
set_tests_properties(programs_diversity PROPERTIES
  ENVIRONMENT HARDWIRE_PROGRAM=$<TARGET_FILE:hardwire>)
add_test(NAME programs_metrics
  COMMAND ${HARDWIRE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_metrics.py)
set_tests_properties(programs_metrics PROPERTIES
  ENVIRONMENT HARDWIRE_PROGRAM=$<TARGET_FILE:hardwire>)
add_test(NAME programs_compare
  COMMAND ${HARDWIRE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_compare.py)
set_tests_properties(programs_compare PROPERTIES
  ENVIRONMENT HARDWIRE_PROGRAM=$<TARGET_FILE:hardwire>)
if(TARGET train_higgs_uleen)
  set_property(TEST programs_compare APPEND PROPERTY ENVIRONMENT
    HARDWIRE_TRAINERS=$<TARGET_FILE:train_higgs_uleen>:$<TARGET_FILE:train_higgs_logicnet>)
endif()
add_test(NAME programs_tree COMMAND ${HARDWIRE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_tree.py)
set_tests_properties(programs_tree PROPERTIES ENVIRONMENT HARDWIRE_PROGRAM=$<TARGET_FILE:hardwire>)
if(TARGET train_iris_ttn)
  set_property(TEST programs_tree APPEND PROPERTY ENVIRONMENT
    HARDWIRE_TRAINER=$<TARGET_FILE:train_iris_ttn>)
endif()
add_test(NAME programs_import
  COMMAND ${HARDWIRE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_import.py)
set_tests_properties(programs_import PROPERTIES ENVIRONMENT HARDWIRE_PROGRAM=$<TARGET_FILE:hardwire>)
