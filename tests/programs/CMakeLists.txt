if(NOT TARGET hardwire)
  return()
endif()

# The distribution's numpy belongs to the distribution's Python, which may not be first on the PATH.
find_program(HARDWIRE_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "programs_\\1" name ${script})
  add_test(NAME ${name} COMMAND ${HARDWIRE_PYTHON} -B ${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT HARDWIRE_PROGRAM=$<TARGET_FILE:hardwire>)
endforeach()

if(TARGET train_higgs_uleen)
  set_property(TEST programs_compare APPEND PROPERTY ENVIRONMENT
    HARDWIRE_TRAINERS=$<TARGET_FILE:train_higgs_uleen>:$<TARGET_FILE:train_higgs_logicnet>)
endif()
if(TARGET train_iris_ttn)
  set_property(TEST programs_formats programs_tree programs_report APPEND PROPERTY ENVIRONMENT
    HARDWIRE_TRAINER=$<TARGET_FILE:train_iris_ttn>)
endif()
