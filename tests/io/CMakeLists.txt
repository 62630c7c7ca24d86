hardwire_add_tests(DATA LIBRARIES hardwire::import hardwire::emd)
# Exported headers are tested by compiling them.
target_compile_definitions(test_io PRIVATE HARDWIRE_COMPILER="${CMAKE_CXX_COMPILER}")
