#include <hardwire/model/weightless.hpp>

#include "families/journey.hpp"

#include <array>

namespace hardwire::testing {
namespace {

using tiny_uleen = classifier<thermometer<6, 3>, uleen<3, filter{4, 8, 2}, filter{7, 16, 1}>>;

constexpr auto tiny_uleen_wiring = [] {
  std::array<std::uint32_t, 36> wiring{};
  for (std::uint32_t i = 0; i < wiring.size(); ++i) wiring[i] = i * (i < 18 ? 5 : 7) % 18;
  return wiring;
}();

/// Untrained, since a test cannot train while it compiles. A value below 8 serves as an H3
/// constant, a mask of classes and a bias.
constexpr auto tiny_uleen_parameters = [] {
  constexpr topology t = tiny_uleen::topology;
  std::array<std::int32_t, t.layout_of(t.weightless.submodels[0]).parameter_count() +
                               t.layout_of(t.weightless.submodels[1]).parameter_count() + 3>
      parameters{};
  generator random{1};
  for (std::int32_t& value : parameters) value = static_cast<std::int32_t>(random.below(8));
  return parameters;
}();

constexpr weights tiny_uleen_weights{fingerprint(tiny_uleen::topology), tiny_uleen_wiring,
                                     tiny_uleen_parameters};

}  // namespace

TEST_CASE("every weightless method learns, and its core equals the CPU") {
  design cores;
  for (topology const& t :
       {classifier<thermometer<20, 3, spacing::linear>, wisard<3, 4>>::topology,
        classifier<thermometer<20, 6>, bloom_wisard<3, filter{16, 1024, 3}>>::topology,
        classifier<thermometer<20, 3>, bthowen<3, filter{7, 64, 2}>>::topology,
        classifier<thermometer<20, 8, spacing::quantile>,
                   uleen<3, filter{3, 8, 1}, filter{7, 32, 2}>>::topology,
        classifier<thermometer<72, 4, spacing::linear>, uleen<18, filter{2, 4, 1}>>::topology}) {
    CAPTURE(t.weightless.method, t.outputs());
    dataset const data = blobs(std::size_t{100} * t.outputs(), t.features, t.outputs(), 1);
    dataset const fresh = blobs(300, t.features, t.outputs(), 2);
    auto const fitted = check_learns_and_agrees(t, {.epochs = 60, .dropout = 0.3F, .pruned = 0.1F},
                                                data, fresh, cores);
    coded_rows const rows = encode_rows(fitted.model.encoder.view(), fresh, all_rows(fresh));
    check_same_scores(t,
                      train::detail::train_weightless(
                          {t, {.training = rows, .test = rows}, {.epochs = 4}, generator{1}}),
                      rows);
  }
  cores.check_in_icarus();
}

TEST_CASE("a weightless network is frozen by the compiler and baked") {
  check_frozen_and_baked<tiny_uleen, tiny_uleen_weights>();
}

}  // namespace hardwire::testing
