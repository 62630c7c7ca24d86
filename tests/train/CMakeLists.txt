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

foreach(model IN ITEMS tiny_regressor tiny_autoencoder)
  hardwire_add_model(${model} HEADER value_models.hpp TYPE ${model})
endforeach()
add_test(NAME train_value_programs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/value_programs.sh
  $<TARGET_FILE:train_tiny_regressor> $<TARGET_FILE:train_tiny_autoencoder>)
