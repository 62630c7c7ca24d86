find_package(CLI11 CONFIG REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
find_package(Threads REQUIRED)

# One file a command, compiled as one unit: CLI11 and JSON take longer to parse than any command.
file(GLOB sources CONFIGURE_DEPENDS hardwire/*.cpp)
add_executable(hardwire ${sources})
add_executable(hardwire::program ALIAS hardwire)
set_target_properties(hardwire PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
_hardwire_optimise(hardwire)
include(cmake/dispatch.cmake)
_hardwire_dispatch(hardwire)
target_include_directories(hardwire PRIVATE .)
target_compile_definitions(hardwire PRIVATE HARDWIRE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hardwire PRIVATE
  hardwire::analysis hardwire::emd hardwire::import hardwire::io hardwire::rtl hardwire::train
  CLI11::CLI11 Boost::filesystem Threads::Threads)
