// The build runs this to write the core that Verilator translates.
#include "subject.hpp"

#include <hardwire/rtl/emit.hpp>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  // Verilator runs whole tables far quicker than the same logic as LUTs.
  hardwire::rtl::emit(subject::core, argv[1], {.top = "core", .optimise = false});
}
