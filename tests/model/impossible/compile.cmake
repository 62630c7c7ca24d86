list(TRANSFORM INCLUDES PREPEND -I)
execute_process(
  COMMAND ${COMPILER} -std=c++20 -fsyntax-only ${INCLUDES} -DCASE_${CASE}
    ${CMAKE_CURRENT_LIST_DIR}/types.cpp
  ERROR_VARIABLE output)

string(REGEX MATCHALL "error:" errors "${output}")
list(LENGTH errors count)
if(NOT count EQUAL 1)
  message(FATAL_ERROR "expected one error, found ${count}:\n${output}")
endif()
list(POP_FRONT EXPECTED message)
foreach(pattern IN ITEMS "error: static.assert[^\n]*hardwire: [^\n]*${message}" ${EXPECTED})
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "expected ${pattern} in:\n${output}")
  endif()
endforeach()
