#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>
#include <hardwire/train/stack.hpp>
#include <hardwire/train/tile.hpp>
#include <hardwire/train/wiring.hpp>

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// Batch norm's statistics: for each member, those of each live neuron.
using committee_moments = std::vector<std::vector<moments>>;

/// All that one tile's pass through a committee writes.
template <activation_value Value>
struct committee_workspace {
  std::vector<workspace<Value>> members;
  std::vector<tile<float>> scores;
  std::vector<tile<float>> score_gradients;
};

/// The members that are trained together, as one differentiable function: the sum of their outputs.
/// A single network is a committee of one.
///
/// Its parameters are each member's in turn and then, where members have their own output scales,
/// the logit of each one's weight as a share of the largest that fits.
class committee {
 public:
  committee(topology const& t, std::span<double const> input_shares, generator random,
            bool will_be_rewired = false)
      : outputs_(t.outputs()),
        is_weighted_(t.ensemble.method == ensemble_method::averaging && t.ensemble.is_weighted()),
        levels_(quantiser(t.layers.back().bits).levels) {
    bool const is_joint = t.ensemble.method == ensemble_method::averaging;
    for (std::uint32_t m = 0; m < (is_joint ? t.ensemble.members : 1); ++m) {
      members_.emplace_back(t.layers, draw_wiring(t, input_shares, random.fork(m)),
                            will_be_rewired);
      first_parameter_.push_back(first_parameter_.back() + members_.back().parameter_count());
    }
  }

  std::size_t parameter_count() const {
    return first_parameter_.back() + (is_weighted_ ? members_.size() : 0);
  }
  std::span<stack> members() { return members_; }
  std::size_t first_parameter(std::size_t member) const { return first_parameter_[member]; }
  /// The span of a score.
  float score_range() const {
    return levels_ * static_cast<float>(members_.size() * (is_weighted_ ? max_member_weight : 1));
  }
  /// Whether a tile is work enough to hand to another thread.
  bool is_worth_a_thread() const { return parameter_count() >= 2500; }

  /// Where each thread has a tile, sharing members too would only move them between caches.
  void keep_members_together() { shares_members_ = false; }

  template <activation_value Value>
  committee_workspace<Value> make_workspace() const {
    committee_workspace<Value> work{.scores = std::vector<tile<float>>(outputs_),
                                    .score_gradients = std::vector<tile<float>>(outputs_)};
    for (stack const& member : members_)
      work.members.emplace_back(member.neurons()).gradients = std::vector<tile<float>>();
    return work;
  }

  void initialise(float* parameters, float* decays, generator random) const {
    for (std::size_t m = 0; m < members_.size(); ++m) {
      members_[m].initialise(parameters + first_parameter_[m], decays + first_parameter_[m],
                             random.fork(m));
      if (is_weighted_) parameters[first_parameter_.back() + m] = 1;
    }
  }

  /// Sets `work.scores`. Batch norm uses the `fixed` statistics, or without them the tile's own.
  template <activation_value Value>
  void forward(float const* parameters, tile<Value> const* inputs, committee_workspace<Value>& work,
               committee_moments const& fixed = {}) const {
    using namespace simd;
    each_member([&](std::size_t m) {
      members_[m].forward(parameters + first_parameter_[m], inputs, work.members[m],
                          fixed.empty() ? std::span<moments const>{} : fixed[m]);
    });
    for (std::size_t m = 0; m < members_.size(); ++m) {
      vector const w = all(weight<Value>(parameters, m));
      for (std::size_t k = 0; k < outputs_; ++k) {
        tile<Value> const& output = work.members[m].outputs[members_[m].first_output() + k];
        for (std::size_t row = 0; row < tile_rows; row += lanes())
          store(hn::MulAdd(w, load(output, row), m == 0 ? all(0) : load(work.scores[k], row)),
                work.scores[k], row);
      }
    }
  }

  /// After `forward` on the tile's own statistics, and with `work.score_gradients` set.
  /// `watch` is as for a stack, with the member first. Members may call it at once.
  template <activation_value Value, class Watch = unwatched>
  void backward(float const* parameters, tile<Value> const* inputs,
                committee_workspace<Value>& work, float* gradient, Watch const& watch = {}) const {
    using namespace simd;
    each_member([&](std::size_t m) {
      workspace<Value>& own = work.members[m];
      auto& borrowed = gradient_tiles_.local();
      if (borrowed.size() < members_[m].neurons()) borrowed.resize(members_[m].neurons());
      own.gradients.swap(borrowed);
      vector const w = all(weight<Value>(parameters, m));
      float of_weight = 0;
      for (std::size_t k = 0, at = members_[m].first_output(); k < outputs_; ++k, ++at) {
        for (std::size_t row = 0; row < tile_rows; row += lanes())
          store(hn::Mul(w, load(work.score_gradients[k], row)), own.gradients[at], row);
        if (is_weighted_) of_weight += dot(work.score_gradients[k], own.outputs[at]);
      }
      if (is_weighted_) {
        float const s = share(parameters, m);
        gradient[first_parameter_.back() + m] = of_weight * max_member_weight * s * (1 - s);
      }
      members_[m].backward(parameters + first_parameter_[m], inputs, own,
                           gradient + first_parameter_[m], nullptr,
                           [&](auto const&... seen) { watch(m, seen...); });
      own.gradients.swap(borrowed);
    });
  }

  /// Appends the members' integer weights.
  void fold(float const* parameters, committee_moments const& fixed, owned_weights& folded) const {
    for (std::size_t m = 0; m < members_.size(); ++m) {
      auto const& wiring = members_[m].wiring();
      auto const own = members_[m].fold(parameters + first_parameter_[m], fixed[m]);
      folded.wiring.insert(folded.wiring.end(), wiring.begin(), wiring.end());
      folded.parameters.insert(folded.parameters.end(), own.begin(), own.end());
    }
    for (std::size_t m = 0; is_weighted_ && m < members_.size(); ++m)
      folded.parameters.push_back(static_cast<std::int32_t>(weight<std::uint16_t>(parameters, m)));
  }

 private:
  float share(float const* parameters, std::size_t m) const {
    return 1 / (1 + std::exp(-parameters[first_parameter_.back() + m]));
  }

  /// Rounded, as in hardware, except where the values are not.
  template <activation_value Value>
  float weight(float const* parameters, std::size_t m) const {
    if (!is_weighted_) return 1;
    float const exact = max_member_weight * share(parameters, m);
    return std::same_as<Value, float> ? exact : std::round(exact);
  }

  void each_member(auto const& body) const {
    if (shares_members_ && members_.size() > 1 && is_worth_a_thread())
      tbb::parallel_for(std::size_t{0}, members_.size(), body);
    else
      for (std::size_t m = 0; m < members_.size(); ++m) body(m);
  }

  std::size_t outputs_;
  bool is_weighted_;
  float levels_;
  bool shares_members_ = true;
  std::vector<stack> members_;
  /// They are zero between passes, so all members on a thread share them, which keeps a large
  /// ensemble in the cache.
  mutable tbb::enumerable_thread_specific<std::vector<tile<float>>> gradient_tiles_;
  std::vector<std::size_t> first_parameter_{0};
};

}  // namespace hardwire::train
