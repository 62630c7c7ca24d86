// A trained network inside an application: no files, no heap, no exceptions.
#include "models/digits.hpp"
#include "trained/digits_weights.hpp"

#include <hardwire/cpu/baked_model.hpp>
#include <hardwire/model/freeze.hpp>

#include <array>
#include <cstdio>
#include <string_view>

constexpr auto& core = hw::freeze<digits, digits_weights>;
using model = hw::cpu::baked_model<core, digits_encoder>;

// clang-format off
constexpr std::array<float, 64> image{
     0,  0,  7, 15, 13,  1,  0,  0,
     0,  8, 13,  6, 15,  4,  0,  0,
     0,  2,  1, 13, 13,  0,  0,  0,
     0,  0,  2, 15, 11,  1,  0,  0,
     0,  0,  0,  1, 12, 12,  1,  0,
     0,  0,  0,  0,  1, 10,  8,  0,
     0,  0,  8,  4,  5, 14,  9,  0,
     0,  0,  7, 13, 13,  9,  0,  0,
};
// clang-format on

int main() {
  std::string_view const name = digits_classes[model::predict_one(image)];
  std::printf("This is a %.*s.\n", static_cast<int>(name.size()), name.data());
}
