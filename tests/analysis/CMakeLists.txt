include(${PROJECT_SOURCE_DIR}/tools/cmake/eda.cmake)
hardwire_add_tests(LIBRARIES hardwire::analysis hardwire_eda)
# The cases are small, and optimising these headers would take more time than it saves.
target_compile_options(test_analysis PRIVATE -O0)
