# Settings for building this project itself. None reaches a project that uses the library.

option(HARDWIRE_NATIVE "Compile for this machine's processor" ON)
option(HARDWIRE_STRICT "Treat warnings as errors" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initialisers that leave members at their defaults are this library's style.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers)
if(HARDWIRE_STRICT)
  add_compile_options(-Werror)
endif()
if(HARDWIRE_NATIVE)
  add_compile_options(-march=native)
endif()

if(HARDWIRE_BUILD_TESTS)
  enable_testing()
endif()
