foreach(model IN ITEMS digits jsc_logicnet_s mnist_logicnet_xs)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp)
endforeach()

foreach(model IN ITEMS jsc_amigolut_neuralut_xs_4 jsc_polylut_add_lite)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp)
endforeach()

foreach(model IN ITEMS jsc_amigolut_neuralut_s_32 jsc_amigolut_polylut_xxs_4
    jsc_amigolut_polylut_xs_4 mnist_amigolut_neuralut_4 mnist_amigolut_polylut_2)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp EXCLUDE_FROM_ALL)
endforeach()

foreach(model IN ITEMS mnist_bthowen_small mnist_uleen_s)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp)
endforeach()

foreach(model IN ITEMS mnist_logicnet_wired mnist_uleen_m mnist_uleen_l)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp EXCLUDE_FROM_ALL)
endforeach()

# The pairs that benchmarks/logicnets_vs_uleen compares.
foreach(model IN ITEMS unsw_uleen bot_iot_uleen jsc_uleen higgs_uleen higgs_logicnet)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp)
endforeach()

foreach(model IN ITEMS unsw_logicnet bot_iot_logicnet jsc_logicnet_l)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp EXCLUDE_FROM_ALL)
endforeach()

foreach(model IN ITEMS jsc_assemble jsc_kanele higgs_assemble higgs_kanele)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp EXCLUDE_FROM_ALL)
endforeach()

foreach(model IN ITEMS iris_ttn titanic_ttn higgs_ttn jsc_ttn)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp)
endforeach()

# The models that benchmarks/lut_front trains.
hardwire_add_model(higgs_lut_1000 HEADER models/higgs_lut_1000.hpp TYPE higgs_lut_1000
  WEIGHTS trained/higgs_lut_1000_weights.hpp)
foreach(model IN ITEMS mnist_lut_400 mnist_lut_1000 mnist_lut_2000)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp)
  hardwire_add_model(${model}_plain HEADER models/${model}.hpp TYPE ${model}_plain
    WEIGHTS trained/${model}_plain_weights.hpp EXCLUDE_FROM_ALL)
endforeach()

# One template in models/<family>.hpp, at each of these ensemble sizes.
function(add_ensembles family)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEFAULT;ON_REQUEST")
  foreach(size IN LISTS arg_DEFAULT arg_ON_REQUEST)
    set(excluded "")
    if(size IN_LIST arg_ON_REQUEST)
      set(excluded EXCLUDE_FROM_ALL)
    endif()
    hardwire_add_model(${family}_${size} HEADER models/${family}.hpp TYPE ${family}_${size}
      WEIGHTS trained/${family}_${size}_weights.hpp ${excluded})
  endforeach()
endfunction()

add_ensembles(jsc_amigolut_logicnet_s DEFAULT 4 ON_REQUEST 64)
add_ensembles(mnist_amigolut_logicnet_xs DEFAULT 2 ON_REQUEST 16)
add_ensembles(hgcal_amigolut_logicnet_s ON_REQUEST 1 2 16)
add_ensembles(hgcal_amigolut_polylut ON_REQUEST 2)

hardwire_add_search(digits HEADER searches/digits.hpp GRID digits_grid)

add_executable(emit_rtl emit_rtl.cpp)
target_link_libraries(emit_rtl PRIVATE hardwire::rtl)

add_executable(classify classify.cpp)
target_link_libraries(classify PRIVATE hardwire::hardwire)
target_compile_options(classify PRIVATE -fno-exceptions -fno-rtti)

add_executable(batch batch.cpp)
target_link_libraries(batch PRIVATE hardwire::hardwire)

if(HARDWIRE_BUILD_TESTS)
  add_test(NAME batch COMMAND batch)
  add_test(NAME classify COMMAND classify)
  set_tests_properties(classify PROPERTIES PASS_REGULAR_EXPRESSION "^This is a 3\\.\n$")
endif()
