hardwire_add_tests(LIBRARIES hardwire::train hardwire::emd)

if(TARGET train_digits)
  add_test(NAME train_programs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs.sh
    $<TARGET_FILE:train_digits> $<TARGET_FILE:emit_digits>
    ${PROJECT_SOURCE_DIR}/examples/data/digits.csv.gz)
  foreach(model IN ITEMS digits mnist_logicnet_xs)
    add_test(NAME accuracy_${model} COMMAND ${CMAKE_COMMAND} -DMODEL=${model}
      -DTRAIN=$<TARGET_FILE:train_${model}> -DSOURCE=${PROJECT_SOURCE_DIR}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/accuracy.cmake)
    set_tests_properties(accuracy_${model} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:")
  endforeach()
endif()
