#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/array_data_numpy.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/npz.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// An .npz file as a user saves it, with any of numpy's plain types, byte orders and layouts.
namespace hardwire::io::arrays {

inline constexpr std::size_t max_texts = std::size_t{1} << 20;
inline constexpr std::size_t max_scalar_bytes = 4096;

/// The reader of tables passes over a single value, which is the end of its member.
inline void open_scalar(zip_t* archive, detail::stored_array& stored) {
  zip_stat_t stat{};
  if (zip_stat(archive, (stored.name + ".npy").c_str(), 0, &stat) != 0)
    throw error("it is corrupt");
  if (stat.size > max_scalar_bytes) throw error("it is too long for one number or word");
  std::string const bytes = detail::read_member(archive, stat);
  std::size_t const start = bytes.find('\n', 10) + 1;
  stored.fields = {detail::npy_field(detail::npy_entry(bytes, "'descr'", '\'', '\''))};
  stored.item_bytes = stored.fields[0].size;
  if (bytes.size() - start != stored.item_bytes) throw error("it is truncated or corrupt");
  stored.read = [item = bytes.substr(start)](std::size_t) -> std::string_view { return item; };
}

/// Whole and in row-major order. Floats keep their precision, which tells how they were compared.
inline named_array read_whole(detail::stored_array& stored) {
  if (!stored.refusal.empty()) throw error(stored.refusal);
  if (stored.fields.size() != 1 || stored.has_records())
    throw error("it has fields; save a plain array");
  detail::array_field const& field = stored.fields[0];
  std::size_t const count = detail::element_count(stored.shape);
  if (field.is_text() && count > max_texts) throw error("it has more than 1,048,576 strings");
  std::string_view const bytes =
      count == 0 ? std::string_view() : stored.read(std::max<std::size_t>(stored.rows(), 1));
  auto const read_as = [&]<class T>(T const&) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i) {
      char const* const item = &bytes[i * stored.item_bytes];
      if constexpr (std::is_same_v<T, std::string>)
        values[i] = detail::text_in(item, field);
      else if constexpr (std::is_same_v<T, std::int64_t>)
        values[i] = static_cast<T>(std::min(detail::number_in(item, field), 0x1p62));
      else
        values[i] = static_cast<T>(detail::number_in(item, field));
    }
    return named_array{stored.shape, std::move(values)};
  };
  if (field.is_text()) return read_as(std::string());
  if (field.kind == 'f') return field.size <= sizeof(float) ? read_as(0.0F) : read_as(0.0);
  if (field.kind == 'u' && field.size == 1) return read_as(std::uint8_t{});
  return field.size <= 2 ? read_as(std::int32_t{}) : read_as(std::int64_t{});
}

inline array_map read_arrays(std::filesystem::path const& path) {
  std::vector<detail::stored_array> members = detail::open_npz_arrays(path);
  double bytes = 0;
  for (detail::stored_array const& stored : members)
    if (stored.refusal.empty()) bytes += stored.bytes();
  if (bytes > static_cast<double>(max_array_bytes))
    throw error(path.string() + ": its arrays are past the limit of 2 GiB");
  detail::zip_handle const archive = detail::open_zip(path);
  array_map arrays;
  for (detail::stored_array& stored : members) {
    try {
      if (stored.shape.empty() && stored.refusal.empty()) open_scalar(archive.get(), stored);
      if (!arrays.emplace(stored.name, read_whole(stored)).second) throw error("it occurs twice");
    } catch (error const& e) {
      throw error(
          fmt::format("{}: array {}: {}", path.string(), detail::in_quotes(stored.name), e.what()));
    }
    stored.read = nullptr;  // It holds the array's bytes.
  }
  return arrays;
}

}  // namespace hardwire::io::arrays
