#pragma once

#include <hardwire/circuit/passes/codes.hpp>
#include <hardwire/circuit/passes/draft.hpp>

#include <cstdint>

namespace hardwire {

/// What can occur inside a well-formed circuit, over all inputs. It may allow what never occurs,
/// but never rules out what does. It may outlive the circuit.
class reachable {
 public:
  constexpr explicit reachable(circuit const& c) : draft_(c) {
    for (std::uint32_t i = c.inputs; i < draft_.count; ++i) {
      detail::draft_field& f = draft_.fields[i];
      if (f.kind == stage_kind::lookup)
        detail::list_table_codes(draft_, f, care(i).items);
      else
        detail::list_other_codes(draft_, f);
    }
  }

  /// Bounds on a field's value.
  constexpr value_range range(std::uint32_t index) const { return draft_.fields[index].range; }

  /// A bit for each address of a lookup that can occur, laid out as `extract_truth` does it: with
  /// under six address bits, it repeats to fill its word.
  constexpr detail::buffer<std::uint64_t> care(std::uint32_t index) const {
    return detail::care_of(draft_, draft_.fields[index]);
  }

 private:
  detail::draft draft_;
};

}  // namespace hardwire
