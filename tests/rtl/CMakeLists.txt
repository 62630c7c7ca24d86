include(${PROJECT_SOURCE_DIR}/tools/cmake/eda.cmake)
hardwire_add_tests(LIBRARIES hardwire_eda)
# The simulators take the time here, and optimising these headers would take more than it saves.
target_compile_options(test_rtl PRIVATE -O0)
