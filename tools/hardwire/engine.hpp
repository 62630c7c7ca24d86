#pragma once

#include "simd/kernels.hpp"

#include <hardwire/circuit/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#ifdef HARDWIRE_X86_KERNELS
#include <cpuid.h>

extern "C" hardwire::tools::simd_kernels const hardwire_avx3_dl, hardwire_avx3, hardwire_avx2,
    hardwire_ssse3;
#endif

// `cpu::loaded` and `cpu::encode` on the best SIMD target that this processor has. The rest of the
// program is compiled for any processor.
namespace hardwire::tools {

/// The best first.
inline std::vector<simd_kernels const*> usable_kernels() {
  std::vector<simd_kernels const*> usable;
#ifdef HARDWIRE_X86_KERNELS
  std::int64_t targets = hwy::SupportedTargets();
  // Highway 1.0 compiles this target with AVX-VNNI, but does not test for it.
  unsigned features = 0;
  unsigned unused = 0;
  __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);
  if ((features & bit_AVXVNNI) == 0) targets &= ~HWY_AVX3_DL;
  usable = {&hardwire_avx3_dl, &hardwire_avx3, &hardwire_avx2, &hardwire_ssse3};
  std::erase_if(usable, [&](simd_kernels const* k) { return (k->target & targets) == 0; });
#endif
  usable.push_back(&own_kernels);
  return usable;
}

/// Highway's names for its emulated targets would hide that the engine has vectors of its own
/// there.
inline std::string_view name_of(simd_kernels const& kernels) {
  return (kernels.target & (HWY_SCALAR | HWY_EMU128)) != 0 ? "baseline"
                                                           : hwy::TargetName(kernels.target);
}

inline simd_kernels const& choose_kernels(char const* wanted) {
  std::vector<std::string_view> names;
  for (simd_kernels const* const kernels : usable_kernels()) {
    names.push_back(name_of(*kernels));  // NOLINT(performance-inefficient-vector-operation)
    if (wanted == nullptr || *wanted == 0 || names.back() == wanted) return *kernels;
  }
  throw error(fmt::format("HARDWIRE_SIMD is \"{}\", but this processor runs only {}", wanted,
                          fmt::join(names, ", ")));
}

inline simd_kernels const& chosen_kernels() {
  static simd_kernels const& chosen = choose_kernels(std::getenv("HARDWIRE_SIMD"));
  return chosen;
}

template <cpu::code_range Codes>
auto const& kernels_for() {
  return std::get<code_kernels<std::ranges::range_value_t<Codes>>>(chosen_kernels().by_code);
}

class simd_encoder {
 public:
  /// Inputs whose entry in `live` is 0 get arbitrary codes.
  explicit simd_encoder(encoder const& e, std::span<std::uint32_t const> live = {})
      : plan_(e, chosen_kernels().float_lanes, live), depth_(cpu::detail::depth_of(e)) {}

  template <cpu::code_range Codes>
  cpu::status encode(std::span<float const> values, Codes& codes) const {
    encoder const& e = plan_.view().source;
    cpu::status const checked = cpu::detail::check_encoding(e, depth_, values, std::span(codes));
    if (checked == cpu::status::ok && !values.empty())
      kernels_for<Codes>().encode(plan_.view(), values, values.size() / e.columns, codes);
    return checked;
  }

 private:
  cpu::detail::owned_encoder_plan plan_;
  std::uint32_t depth_;
};

class simd_engine {
 public:
  explicit simd_engine(circuit const& c) : prepared_(c, chosen_kernels().vectors) {}

  template <cpu::code_range Codes>
  cpu::status predict(Codes const& codes, std::span<std::uint32_t> classes) const {
    return kernels_for<Codes>().predict(prepared_, codes, classes, scratch());
  }

  template <cpu::code_range Codes>
  cpu::status evaluate(Codes const& codes, std::span<std::int32_t> outputs) const {
    return kernels_for<Codes>().evaluate(prepared_, codes, outputs, scratch());
  }

 private:
  std::span<std::byte> scratch() const {
    return cpu::detail::thread_scratch(prepared_.steps().sizes.scratch_bytes());
  }

  cpu::detail::prepared_program prepared_;
};

}  // namespace hardwire::tools
