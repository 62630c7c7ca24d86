# Tree tensor networks in floating point: training, quantising and making them smaller.
hardwire_add_tests(DATA LIBRARIES hardwire::train hardwire::analysis hardwire::io)
# At -O1, g++ 12 takes its own _mm256_undefined_pd(), which Eigen calls, for a mistake.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(test_tree PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
endif()
