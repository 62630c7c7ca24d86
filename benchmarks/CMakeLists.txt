find_package(benchmark CONFIG REQUIRED)

add_executable(bench_training training.cpp)
target_link_libraries(bench_training PRIVATE hardwire::train hardwire::rtl benchmark::benchmark_main)

include(${PROJECT_SOURCE_DIR}/tools/cmake/eda.cmake)
add_executable(bench_ensembles EXCLUDE_FROM_ALL ensembles.cpp)
target_link_libraries(bench_ensembles PRIVATE
  hardwire::train hardwire::io hardwire_eda benchmark::benchmark)

find_package(CLI11 CONFIG REQUIRED)
add_executable(amigolut_study EXCLUDE_FROM_ALL amigolut_study/main.cpp)
target_link_libraries(amigolut_study PRIVATE
  hardwire::analysis hardwire::emd hardwire::train hardwire::io hardwire_eda CLI11::CLI11)

add_executable(bench_tree EXCLUDE_FROM_ALL tree.cpp)
target_link_libraries(bench_tree PRIVATE hardwire::hardwire Eigen3::Eigen benchmark::benchmark_main)

# What matrix.py asks for.
add_executable(bench_matrix EXCLUDE_FROM_ALL matrix/main.cpp matrix/engine.cpp)
target_link_libraries(bench_matrix PRIVATE
  hardwire::io benchmark::benchmark ${CMAKE_DL_LIBS})
foreach(members IN ITEMS 4 40)
  hardwire_add_model(scaled_${members} HEADER matrix/scaled.hpp TYPE scaled_${members}
    EXCLUDE_FROM_ALL)
endforeach()

find_package(verilator CONFIG QUIET)
find_program(HARDWIRE_MAKE NAMES gmake make)
if(NOT verilator_FOUND OR NOT HARDWIRE_MAKE)
  message(STATUS "The inference benchmarks are left out: they need verilator and make")
  return()
endif()
find_package(Threads REQUIRED)

add_library(bench_verilator STATIC EXCLUDE_FROM_ALL
  ${VERILATOR_ROOT}/include/verilated.cpp ${VERILATOR_ROOT}/include/verilated_threads.cpp)
target_include_directories(bench_verilator SYSTEM PUBLIC
  ${VERILATOR_ROOT}/include ${VERILATOR_ROOT}/include/vltstd)
target_compile_options(bench_verilator PRIVATE -w)
target_link_libraries(bench_verilator PUBLIC Threads::Threads)
set_target_properties(bench_verilator PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Links `program` to Verilator's class `model`, made in `dir` after the commands of PREPARE.
function(hardwire_verilate program model dir)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "DEPENDS" "PREPARE;ARGUMENTS")
  set(optimise "-O2$<$<BOOL:${HARDWIRE_NATIVE}>: -march=native>")
  add_custom_command(OUTPUT ${dir}/obj_dir/${model}__ALL.a ${dir}/obj_dir/${model}.h
    COMMAND ${CMAKE_COMMAND} -E rm -rf obj_dir
    ${arg_PREPARE}
    COMMAND ${VERILATOR_BIN} --cc -O3 --x-assign fast --prefix ${model} ${arg_ARGUMENTS}
    COMMAND ${HARDWIRE_MAKE} -s -C obj_dir -f ${model}.mk ${model}__ALL.a
            CXX=${CMAKE_CXX_COMPILER} OPT_FAST=${optimise} VM_PARALLEL_BUILDS=0
    WORKING_DIRECTORY ${dir} DEPENDS ${arg_DEPENDS} COMMENT "Verilating ${model} for ${program}"
    VERBATIM)
  target_sources(${program} PRIVATE ${dir}/verilated.cpp ${dir}/obj_dir/${model}.h)
  target_include_directories(${program} SYSTEM PRIVATE ${dir}/obj_dir)
  target_link_libraries(${program} PRIVATE ${dir}/obj_dir/${model}__ALL.a bench_verilator)
endfunction()

add_subdirectory(peers)

add_library(bench_harness OBJECT EXCLUDE_FROM_ALL inference.cpp)
target_link_libraries(bench_harness PUBLIC hardwire::io benchmark::benchmark)
add_library(bench_emitter OBJECT EXCLUDE_FROM_ALL emit_core.cpp)
target_compile_options(bench_emitter PRIVATE -O0)
target_link_libraries(bench_emitter PUBLIC hardwire::rtl)

# bench_<model>, for a model of examples/models with a header in examples/trained. DATA names its
# real rows, absolutely or under HARDWIRE_DATA_DIR. With FILE, for a model file instead.
function(hardwire_add_benchmark model)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EXCLUDE_FROM_ALL" "DATA;FILE" "")
  set(dir ${CMAKE_CURRENT_BINARY_DIR}/generated/${model})
  set(includes "#include \"models/${model}.hpp\"\n#include \"trained/${model}_weights.hpp\"")
  set(circuit "hardwire::freeze<${model}, ${model}_weights>")
  set(exported "")
  if(arg_FILE)
    set(includes "#include \"exported.hpp\"")
    set(circuit ${model}_circuit)
    set(exported ${dir}/exported.hpp)
    add_custom_command(OUTPUT ${exported}
      COMMAND hardwire export ${arg_FILE} --name ${model} --out ${exported}
      DEPENDS ${arg_FILE} VERBATIM)
  endif()
  configure_file(baked.cpp.in ${dir}/baked.cpp @ONLY)
  configure_file(verilated.cpp.in ${dir}/verilated.cpp COPYONLY)

  add_library(bench_${model}_baked STATIC EXCLUDE_FROM_ALL ${dir}/baked.cpp ${exported})
  target_include_directories(bench_${model}_baked PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(bench_${model}_baked PUBLIC hardwire::hardwire)

  add_executable(bench_${model}_emit EXCLUDE_FROM_ALL)
  target_link_libraries(bench_${model}_emit PRIVATE bench_emitter bench_${model}_baked)
  set_target_properties(bench_${model}_emit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${dir})

  # The Verilog is replaced only when it changes, so a change to an engine does not verilate again.
  add_custom_command(OUTPUT ${dir}/core.v
    COMMAND bench_${model}_emit ${dir}/rtl
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${dir}/rtl/core.v ${dir}/core.v
    DEPENDS bench_${model}_emit VERBATIM)

  add_executable(bench_${model})
  target_link_libraries(bench_${model} PRIVATE bench_harness bench_${model}_baked)
  hardwire_verilate(bench_${model} Vcore ${dir} DEPENDS ${dir}/core.v ARGUMENTS core.v)
  set_target_properties(bench_${model} PROPERTIES EXCLUDE_FROM_ALL ${arg_EXCLUDE_FROM_ALL})
endfunction()

hardwire_add_benchmark(jsc_logicnet_s DATA jsc/jsc_openml_1000.csv)
hardwire_add_benchmark(digits DATA ${PROJECT_SOURCE_DIR}/examples/data/digits.csv.gz EXCLUDE_FROM_ALL)
hardwire_add_benchmark(mnist_logicnet_xs DATA mnist EXCLUDE_FROM_ALL)

set(HARDWIRE_BENCH_MODELS "" CACHE STRING
  "Classifiers' model files, by absolute path. Each gets bench_<stem>, on random codes")
foreach(file IN LISTS HARDWIRE_BENCH_MODELS)
  cmake_path(GET file STEM stem)
  hardwire_add_benchmark(${stem} FILE ${file} EXCLUDE_FROM_ALL)
endforeach()
