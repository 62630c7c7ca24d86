#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/circuit/passes/address_bits.hpp>
#include <hardwire/circuit/passes/rebuild.hpp>
#include <hardwire/circuit/passes/simplify.hpp>
#include <hardwire/circuit/reference.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// The one pass that changes answers: it rewrites the entries that no given row reads.
namespace hardwire {
namespace detail {

/// For each lookup, a truth table of the addresses that the rows reach.
inline std::vector<std::vector<std::uint64_t>> seen_addresses(
    circuit const& c, std::span<std::uint16_t const> codes) {
  std::vector<std::vector<std::uint64_t>> seen(c.fields.size());
  std::vector<std::uint32_t> tables;
  for (stage const& s : c.stages)
    for (std::uint32_t i = s.first_field; s.kind == stage_kind::lookup && i < s.end_field(); ++i) {
      seen[i].resize(truth_words(c.fields[i].operand_count));
      tables.push_back(i);
    }
  for (std::size_t first = 0; first < codes.size(); first += c.inputs) {
    auto const values = reference::values(c, &codes[first]);
    for (std::uint32_t const i : tables) {
      std::uint32_t address = 0;
      for (std::uint32_t v = 0; std::uint32_t const w : c.operands_of(c.fields[i]))
        address |= static_cast<std::uint32_t>(values[field_of(w)] >> bit_of(w) & 1) << v++;
      seen[i][address / 64] |= 1ULL << address % 64;
    }
  }
  for (std::uint32_t const i : tables)
    for (std::uint32_t v = c.fields[i].operand_count; v < 6; ++v) spread_care(seen[i].data(), 1, v);
  return seen;
}

/// Makes cofactors equal wherever they agree on `care`: halves, then quarters, down to words, each
/// of which is one LUT.
inline void merge_cofactors(std::span<std::uint64_t> truth, std::vector<std::uint64_t> care) {
  // Looking further back would make the time quadratic in the table's size.
  constexpr std::size_t max_tried = 256;
  struct copy {
    std::size_t from, to, words;
  };
  std::vector<copy> copies;
  std::vector<std::size_t> blocks{0};
  for (std::size_t words = truth.size() / 2; words > 0; words /= 2) {
    std::vector<std::size_t> kept;
    auto const place = [&](std::size_t block) {
      for (std::size_t tried = 0; tried < std::min(kept.size(), max_tried); ++tried) {
        std::size_t const other = kept[kept.size() - 1 - tried];
        std::size_t w = 0;
        while (w < words &&
               ((truth[block + w] ^ truth[other + w]) & care[block + w] & care[other + w]) == 0)
          ++w;
        if (w < words) continue;
        for (w = 0; w < words; ++w) {
          truth[other + w] ^= (truth[other + w] ^ truth[block + w]) & care[block + w];
          care[other + w] |= care[block + w];
        }
        return copies.push_back({other, block, words});
      }
      kept.push_back(block);
    };
    for (std::size_t const block : blocks) {
      place(block);
      place(block + words);
    }
    blocks = std::move(kept);
  }
  std::ranges::reverse(copies);
  for (auto const& step : copies) std::copy_n(&truth[step.from], step.words, &truth[step.to]);
}

inline void refill(draft_field& table, std::vector<std::uint64_t> care) {
  drop_address_bits(table, care.data());
  // One LUT costs the same whatever it holds, so its trained entries stay.
  if (table.operand_count <= 6) return;
  std::uint32_t const words = table.plane_words();
  care.resize(words);
  for (std::uint32_t bit = 0; bit < table.bits; ++bit) {
    std::uint64_t* const truth = table.plane(bit);
    std::vector<std::uint64_t> own = care;
    std::uint32_t needed = table.operand_count;
    std::vector<std::uint32_t> ignored;
    for (std::uint32_t v = table.operand_count; v-- > 0 && needed > 6;) {
      if (needs_variable(truth, own.data(), words, v)) continue;
      ignore_variable(truth, own.data(), words, v);
      spread_care(own.data(), words, v);
      ignored.push_back(v);
      --needed;
    }
    if (needed <= 6) continue;
    merge_cofactors({truth, words}, own);
    for (std::uint32_t const v : ignored) ignore_variable(truth, own.data(), words, v);
  }
  table.is_edited = true;
}

}  // namespace detail

/// A circuit with the same fields and cheaper tables, whose outputs on these row-major `codes` are
/// unchanged. On any other row they may differ.
inline owned_circuit specialise(circuit const& c, std::span<std::uint16_t const> codes) {
  if (codes.empty() || codes.size() % c.inputs != 0)
    throw error("specialising needs one or more whole rows of input codes");
  auto seen = detail::seen_addresses(c, codes);
  auto const live = live_bits(c);
  detail::draft d(c);
  detail::mark_fixed(d);
  for (std::uint32_t i = c.inputs; i < d.count; ++i) {
    detail::draft_field& f = d.fields[i];
    if (f.kind != stage_kind::lookup || f.is_fixed || live[i] == 0) continue;
    // A bit that nothing reads must not hold on to address bits.
    for (std::uint32_t bit = 0; bit < f.bits; ++bit)
      if ((live[i] >> bit & 1) == 0) std::fill_n(f.plane(bit), f.pitch, 0);
    detail::refill(f, std::move(seen[i]));
  }
  return detail::rebuild(d);
}

}  // namespace hardwire
