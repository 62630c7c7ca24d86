# bench_peers: the loaded engine beside Verilator, on four networks that other tools wrote.
set(HARDWIRE_PEERS_DIR "$ENV{HARDWIRE_PEERS_DIR}" CACHE PATH
  "A folder for each peer's network, with verilog.tar.gz, inputs.hex and outputs.hex")
if(NOT HARDWIRE_PEERS_DIR)
  return()
endif()

add_executable(bench_peers EXCLUDE_FROM_ALL main.cpp)
target_include_directories(bench_peers PRIVATE . ..)
target_link_libraries(bench_peers PRIVATE hardwire::import benchmark::benchmark)

function(hardwire_add_peer name top output)
  string(MAKE_C_IDENTIFIER ${name} id)
  set(dir ${CMAKE_CURRENT_BINARY_DIR}/generated/${name})
  set(vectors ${HARDWIRE_PEERS_DIR}/${name})
  configure_file(verilated.cpp.in ${dir}/verilated.cpp @ONLY)
  set(optimise "-O2$<$<BOOL:${HARDWIRE_NATIVE}>: -march=native>")
  add_custom_command(OUTPUT ${dir}/obj_dir/V${id}__ALL.a ${dir}/obj_dir/V${id}.h
    COMMAND ${CMAKE_COMMAND} -E rm -rf obj_dir verilog
    COMMAND ${CMAKE_COMMAND} -E tar xf ${vectors}/verilog.tar.gz
    COMMAND ${VERILATOR_BIN} --cc -O3 --x-assign fast --prefix V${id} -y verilog verilog/${top}.v
    COMMAND ${HARDWIRE_MAKE} -s -C obj_dir -f V${id}.mk V${id}__ALL.a
            CXX=${CMAKE_CXX_COMPILER} OPT_FAST=${optimise} VM_PARALLEL_BUILDS=0
    WORKING_DIRECTORY ${dir} DEPENDS ${vectors}/verilog.tar.gz COMMENT "Verilating ${name}" VERBATIM)
  target_sources(bench_peers PRIVATE ${dir}/verilated.cpp ${dir}/obj_dir/V${id}.h)
  target_include_directories(bench_peers SYSTEM PRIVATE ${dir}/obj_dir)
  target_link_libraries(bench_peers PRIVATE ${dir}/obj_dir/V${id}__ALL.a)
endfunction()

hardwire_add_peer(logicnets-jsc-s logicnet M5)
hardwire_add_peer(neuralut-jsc-2l neuralut M2)
hardwire_add_peer(polylut-jsc-m-lite polylut M3)
hardwire_add_peer(neuralut-mnist-small neuralut M4)
target_link_libraries(bench_peers PRIVATE bench_verilator)
