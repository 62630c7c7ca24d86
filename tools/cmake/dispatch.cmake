# The hardwire program runs on any x86-64 processor, and holds its engine once for each SIMD target.
#
# Units share inline functions, the standard library's among them, and the linker keeps any one copy
# of each: perhaps one with AVX-512 in it. So each target's object loses its COMDAT groups, and all
# its symbols but its table of kernels are made local.

function(_hardwire_drop_native target)
  get_target_property(options ${target} COMPILE_OPTIONS)
  list(REMOVE_ITEM options -march=native)
  set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "${options}")
endfunction()

function(_hardwire_add_kernels program name)
  set(table hardwire_${name})
  add_library(${table} OBJECT hardwire/simd/kernels.cpp)
  _hardwire_optimise(${table})
  _hardwire_drop_native(${table})
  target_link_libraries(${table} PRIVATE hardwire::hardwire)
  target_compile_definitions(${table} PRIVATE HARDWIRE_KERNELS=${table})
  target_compile_options(${table} PRIVATE ${ARGN} -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  set_target_properties(${table} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

  set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${table}.o)
  add_custom_command(OUTPUT ${sealed} DEPENDS ${table} $<TARGET_OBJECTS:${table}> VERBATIM
    COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --keep-global-symbol=${table}
      $<TARGET_OBJECTS:${table}> ${sealed})
  target_sources(${program} PRIVATE ${sealed})
endfunction()

# On other systems the program has the one target that its flags give.
function(_hardwire_dispatch program)
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64)$" OR NOT CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    return()
  endif()
  _hardwire_drop_native(${program})
  target_compile_definitions(${program} PRIVATE HARDWIRE_X86_KERNELS)
  # Only features that Highway tests for when it says that a processor has the target.
  set(avx2 -mavx2 -mbmi -mbmi2 -mfma -mf16c -mlzcnt -maes -mpclmul)
  set(avx3 ${avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
  _hardwire_add_kernels(${program} ssse3 -mssse3)
  _hardwire_add_kernels(${program} avx2 ${avx2})
  _hardwire_add_kernels(${program} avx3 ${avx3})
  _hardwire_add_kernels(${program} avx3_dl ${avx3} -mavx512vbmi -mavx512vbmi2 -mavx512bitalg
    -mavx512vpopcntdq -mvaes -mvpclmulqdq -mavxvnni)
endfunction()
