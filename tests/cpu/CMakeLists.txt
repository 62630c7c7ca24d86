find_package(Threads REQUIRED)
hardwire_add_tests(LIBRARIES Threads::Threads)
# As users build the engines; but optimising instrumented kernels would take minutes.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_compile_options(test_cpu PRIVATE -O0)
else()
  target_compile_options(test_cpu PRIVATE -O2)
endif()

# Users' flags must not change a code.
add_executable(test_fast_math encode.cpp)
target_link_libraries(test_fast_math PRIVATE test_support)
target_compile_options(test_fast_math PRIVATE -ffast-math)
add_test(NAME fast_math COMMAND test_fast_math)
