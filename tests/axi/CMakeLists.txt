add_executable(emit_bus_cores emit_bus_cores.cpp)
target_include_directories(emit_bus_cores PRIVATE ..)
target_link_libraries(emit_bus_cores PRIVATE hardwire::rtl)
target_compile_options(emit_bus_cores PRIVATE -O0)

set(HARDWIRE_COCOTB_PYTHON ${PROJECT_SOURCE_DIR}/build/test-venv/bin/python CACHE FILEPATH
  "A Python with the packages of tests/axi/requirements.txt. tools/test makes this one.")
add_test(NAME axi COMMAND ${HARDWIRE_COCOTB_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_axi.py)
set_tests_properties(axi PROPERTIES TIMEOUT 180
  ENVIRONMENT "HARDWIRE_BUS_CORES=$<TARGET_FILE:emit_bus_cores>;CXX=${CMAKE_CXX_COMPILER}")
