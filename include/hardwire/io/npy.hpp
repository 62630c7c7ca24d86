#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

// One array in numpy's .npy format. Strings are its fixed-width bytes type, which needs no pickle.
namespace hardwire::io {

inline constexpr std::size_t max_array_bytes = std::size_t{1} << 31;
inline constexpr std::size_t max_array_strings = std::size_t{1} << 24;

namespace detail {

static_assert(std::endian::native == std::endian::little,
              "hardwire: model files are supported on little-endian machines only");

inline constexpr std::string_view npy_magic = "\x93NUMPY";

template <class T>
std::string npy_type() {
  char const kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
  return {sizeof(T) == 1 ? '|' : '<', kind, static_cast<char>('0' + sizeof(T))};
}

inline std::size_t element_count(std::vector<std::size_t> const& shape) {
  std::size_t count = 1;
  for (std::size_t const size : shape) {
    if (size > max_array_bytes || count * size > max_array_bytes)
      throw error("its shape is past the limit of 2 GiB");
    count *= size;
  }
  return count;
}

inline std::string npy_header(std::string const& type, std::vector<std::size_t> const& shape) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 type, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  constexpr std::size_t prefix = 10;
  text.append(63 - (prefix + text.size()) % 64, ' ') += '\n';
  return std::string(npy_magic) +
         std::string{1, 0, static_cast<char>(text.size()), static_cast<char>(text.size() >> 8)} +
         text;
}

template <class T>
std::string to_npy(std::vector<T> const& values, std::vector<std::size_t> const& shape) {
  return npy_header(npy_type<T>(), shape)
      .append(reinterpret_cast<char const*>(values.data()), values.size() * sizeof(T));
}

inline std::string to_npy(std::vector<std::string> const& values,
                          std::vector<std::size_t> const& shape) {
  std::size_t width = 1;
  for (std::string const& value : values) {
    if (value.ends_with('\0')) throw error("a string ends in a zero byte, which would be lost");
    width = std::max(width, value.size());
  }
  if (values.size() > max_array_strings || width * values.size() > max_array_bytes)
    throw error("it is past the limit of 2 GiB or 16,777,216 strings");
  std::string bytes = npy_header(fmt::format("|S{}", width), shape);
  for (std::string const& value : values) bytes.append(value).append(width - value.size(), '\0');
  return bytes;
}

inline std::string to_npy(named_array const& array) {
  return std::visit(
      [&](auto const& values) {
        if (array.shape.size() > 32 || values.size() != element_count(array.shape))
          throw error("its shape does not match its values");
        return to_npy(values, array.shape);
      },
      array.values);
}

/// The text between the first `open` after a key of the header's dictionary and the next `close`.
inline std::string_view npy_entry(std::string_view header, std::string_view key, char open,
                                  char close) {
  std::size_t const at = header.find(key);
  std::size_t const first = at == header.npos ? at : header.find(open, at + key.size());
  std::size_t const last = first == header.npos ? first : header.find(close, first + 1);
  if (last == header.npos) throw error("its header is corrupt");
  return trimmed(header.substr(first + 1, last - first - 1));
}

inline std::vector<std::size_t> npy_shape(std::string_view text) {
  std::vector<std::size_t> shape;
  while (!text.empty()) {
    std::size_t const comma = std::min(text.find(','), text.size());
    auto const size = parse_count(trimmed(text.substr(0, comma)));
    if (!size) throw error("its shape is corrupt");
    shape.push_back(*size);
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return shape;
}

inline void check_length(std::string_view data, std::size_t count, std::size_t width) {
  if (data.size() % width != 0 || data.size() / width != count)
    throw error("its shape does not match its length");
}

template <class T>
bool read_as(std::string_view type, std::string_view data, named_array& array) {
  if (type != npy_type<T>()) return false;
  check_length(data, element_count(array.shape), sizeof(T));
  auto& values = array.values.emplace<std::vector<T>>(data.size() / sizeof(T));
  if (!data.empty()) std::memcpy(values.data(), data.data(), data.size());
  return true;
}

template <>
inline bool read_as<std::string>(std::string_view type, std::string_view data, named_array& array) {
  std::size_t const width = type.starts_with("|S") ? parse_count(type.substr(2)).value_or(0) : 0;
  if (width == 0) return false;
  check_length(data, element_count(array.shape), width);
  if (data.size() / width > max_array_strings) throw error("it has more than 16,777,216 strings");
  auto& values = array.values.emplace<std::vector<std::string>>();
  for (; !data.empty(); data.remove_prefix(width))
    values.emplace_back(data.substr(0, data.find_last_not_of('\0', width - 1) + 1));
  return true;
}

inline named_array from_npy(std::string_view bytes, std::size_t most_strings = max_array_strings) {
  if (bytes.size() < 12 || !bytes.starts_with(npy_magic) || bytes[6] < 1 || bytes[6] > 3)
    throw error("it is not a numpy array");
  std::size_t const prefix = bytes[6] == 1 ? 10 : 12;
  std::size_t length = 0;
  std::memcpy(&length, bytes.data() + 8, prefix - 8);
  if (length > bytes.size() - prefix) throw error("its header is cut short");
  std::string_view const header = bytes.substr(prefix, length);
  std::string_view const data = bytes.substr(prefix + length);

  named_array array{npy_shape(npy_entry(header, "'shape'", '(', ')')), {}};
  if (npy_entry(header, "'fortran_order'", ':', ',') != "False")
    throw error("it is in Fortran order; save numpy.ascontiguousarray of it");
  std::string_view const type = npy_entry(header, "'descr'", '\'', '\'');
  if (type.starts_with("|S") && element_count(array.shape) > most_strings)
    throw error("its type is bytes, and it has more strings than the limit for a file of its size");
  auto const read_any = [&]<class... T>(std::variant<std::vector<T>...> const&) {
    return (read_as<T>(type, data, array) || ...);
  };
  if (!read_any(array.values))
    throw error(fmt::format(
        "its type is {}; use uint8, bytes, or little-endian integers or floats of 32 or 64 bits",
        in_quotes(type)));
  return array;
}

}  // namespace detail
}  // namespace hardwire::io
