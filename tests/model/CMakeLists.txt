hardwire_add_tests()

# Each case of impossible/types.cpp must fail to compile, with one static_assert that says this.
function(expect_refusal case)
  add_test(NAME refuses_${case} COMMAND ${CMAKE_COMMAND}
    -DCOMPILER=${CMAKE_CXX_COMPILER} -DCASE=${case} "-DEXPECTED=${ARGN}"
    "-DINCLUDES=${PROJECT_SOURCE_DIR}/include;$<TARGET_PROPERTY:Boost::headers,INTERFACE_INCLUDE_DIRECTORIES>"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/impossible/compile.cmake)
endfunction()

# g++ prints "Layer = 1; ... Has = 9", and clang the bare arguments.
expect_refusal(fan_in "lower .fan_in" "Layer = 1.*Has = 9.*Limit = 8|fan_in, 1U?, 9U?L?, 8")
expect_refusal(address "more than 20 address bits" "Layer = 0.*Has = 24|address_bits, 0U?, 24")
expect_refusal(no_classes "one neuron a class" "Layer = 1|classes, 1")
expect_refusal(no_bits "set .bits" "Layer = 0|bits, 0")
expect_refusal(filter_entries "power of two" "8, 100, 2")
expect_refusal(no_thermometer "thermometer<> and a weightless")
expect_refusal(leaves "do not join into these roots")
expect_refusal(node_bits "nodes need 2 to 12 bits" "Layer = 1.*Has = 13|bits, 1U?, 13")
expect_refusal(no_layers "has no layers")
expect_refusal(other_weights "trained for another type")
expect_refusal(member_layer "lower .fan_in" "Layer = 1.*Has = 9|fan_in, 1U?, 9")
expect_refusal(too_large "pass 1 GiB")
expect_refusal(no_members "1 to 1,024 members")
expect_refusal(sub_neurons "sub-neurons together" "Has = 18|sub_neuron_inputs, 0U?, 18")
expect_refusal(one_sub_neuron "2 to 10 sub-neurons" "Has = 1[^0-9]|sub_neurons, 0U?, 1U?L?,")
expect_refusal(degree "degree of 1 to 8")
expect_refusal(monomials "more than 4,096 terms" "Has = 12870|monomials, 0U?, 12870")
expect_refusal(width "width of 1 to 64" "Has = 65|width, 0U?, 65")
expect_refusal(depth "depth of 2 to 8")
expect_refusal(skip "must divide its depth")
