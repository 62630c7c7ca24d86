# Each family from its type to a simulated core.
include(${PROJECT_SOURCE_DIR}/tools/cmake/eda.cmake)
hardwire_add_tests(LIBRARIES hardwire::train hardwire_eda)
