foreach(model IN ITEMS digits jsc_logicnet_s mnist_logicnet_xs)
  hardwire_add_model(${model} HEADER models/${model}.hpp TYPE ${model}
    WEIGHTS trained/${model}_weights.hpp)
endforeach()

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
