# The headers of tools/eda, which run simulators and Yosys for the hardwire program and the tests.
include_guard(GLOBAL)

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
find_package(Threads REQUIRED)

add_library(hardwire_eda INTERFACE)
target_include_directories(hardwire_eda INTERFACE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(hardwire_eda INTERFACE hardwire::rtl Boost::filesystem Threads::Threads)
