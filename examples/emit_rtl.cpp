// A trained network as a Verilog core, from truth tables that the compiler computed.
#include "models/digits.hpp"
#include "trained/digits_weights.hpp"

#include <hardwire/model/freeze.hpp>
#include <hardwire/rtl/emit.hpp>

#include <exception>
#include <iostream>
#include <string_view>

constexpr auto& core = hw::freeze<digits, digits_weights>;

int main(int argc, char** argv) try {
  std::string_view const dir = argc == 2 ? argv[1] : "";
  if (dir.empty() || dir.starts_with('-')) {
    (dir == "--help" ? std::cout : std::cerr) << "usage: emit_rtl DIR\n";
    return dir == "--help" ? 0 : 2;
  }
  hw::rtl::emit(core, dir,
                {.top = "digits", .encoder = digits_encoder, .class_names = digits_classes});
  std::cout << "wrote the core digits to " << dir << '\n';
} catch (std::exception const& e) {
  std::cerr << "emit_rtl: " << e.what() << '\n';
  return 1;
}
