hardwire_add_tests(DATA LIBRARIES hardwire::import hardwire::emd)
# Exported headers are tested by compiling and running them.
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
if(emulator)
  set(emulator "'${emulator}'")
endif()
target_compile_definitions(test_io PRIVATE HARDWIRE_COMPILER="${CMAKE_CXX_COMPILER}"
  HARDWIRE_EMULATOR="${emulator}")
