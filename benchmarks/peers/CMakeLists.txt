# bench_peers: the loaded engine beside Verilator, on four networks that other tools wrote.
set(HARDWIRE_PEERS_DIR "$ENV{HARDWIRE_PEERS_DIR}" CACHE PATH
  "A folder for each peer's network, with verilog.tar.gz, inputs.hex and outputs.hex")
if(NOT HARDWIRE_PEERS_DIR)
  return()
endif()

add_executable(bench_peers EXCLUDE_FROM_ALL main.cpp)
target_include_directories(bench_peers PRIVATE .)
target_link_libraries(bench_peers PRIVATE hardwire::import benchmark::benchmark)

function(hardwire_add_peer name top output)
  string(MAKE_C_IDENTIFIER ${name} id)
  set(dir ${CMAKE_CURRENT_BINARY_DIR}/generated/${name})
  set(vectors ${HARDWIRE_PEERS_DIR}/${name})
  configure_file(verilated.cpp.in ${dir}/verilated.cpp @ONLY)
  hardwire_verilate(bench_peers V${id} ${dir} DEPENDS ${vectors}/verilog.tar.gz
    PREPARE COMMAND ${CMAKE_COMMAND} -E rm -rf verilog
            COMMAND ${CMAKE_COMMAND} -E tar xf ${vectors}/verilog.tar.gz
    ARGUMENTS -y verilog verilog/${top}.v)
endfunction()

hardwire_add_peer(logicnets-jsc-s logicnet M5)
hardwire_add_peer(neuralut-jsc-2l neuralut M2)
hardwire_add_peer(polylut-jsc-m-lite polylut M3)
hardwire_add_peer(neuralut-mnist-small neuralut M4)
