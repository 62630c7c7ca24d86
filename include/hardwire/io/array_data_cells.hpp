#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// An array of an .npy, .npz or HDF5 file, and what its bytes mean.
namespace hardwire::io::detail {

/// An array's element, or one named member of it.
struct array_field {
  std::string name;
  /// As in numpy: f, i, u, S for bytes and U for UTF-32. Also p, for a pointer to a C string.
  char kind = 'f';
  std::size_t size = 0;
  std::size_t offset = 0;
  bool is_big_endian = false;
  std::map<std::uint64_t, std::string> enumerators{};

  bool is_text() const { return kind == 'S' || kind == 'U' || kind == 'p'; }
};

struct stored_array {
  std::string name;
  std::vector<std::size_t> shape;
  std::vector<array_field> fields;
  std::size_t item_bytes = 0;
  /// Why it cannot be read, which matters only if it is wanted.
  std::string refusal;
  /// The bytes of the next rows, in C order, valid until the next call.
  std::function<std::string_view(std::size_t rows)> read;

  bool has_records() const { return !fields.empty() && !fields[0].name.empty(); }
  bool is_table() const { return shape.size() > 1 || (shape.size() == 1 && has_records()); }
  bool is_column() const { return shape.size() == 1 && !has_records(); }
  std::size_t rows() const { return shape.empty() ? 0 : shape[0]; }

  /// Elements a row. It saturates, so that no declared shape wraps round to a small one.
  std::size_t items() const {
    constexpr std::size_t most = std::size_t{1} << 31;
    std::size_t count = 1;
    for (std::size_t axis = 1; axis < shape.size(); ++axis)
      count = std::min(count * std::min(shape[axis], most), most);
    return count;
  }
  std::size_t columns() const { return items() * fields.size(); }
  std::size_t row_bytes() const { return items() * item_bytes; }
  double bytes() const { return static_cast<double>(rows()) * static_cast<double>(row_bytes()); }
};

inline std::uint64_t load_bits(char const* bytes, std::size_t size, bool is_big_endian) {
  std::uint64_t bits = static_cast<unsigned char>(bytes[0]);
  // Copies of a fixed size are single loads.
  if (size == 8)
    std::memcpy(&bits, bytes, 8);
  else if (size == 4)
    std::memcpy(&bits, bytes, 4);
  else if (size == 2)
    std::memcpy(&bits, bytes, 2);
  return is_big_endian ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits;
}

inline float from_half(std::uint64_t bits) {
  auto const exponent = static_cast<int>(bits >> 10 & 31);
  auto const fraction = static_cast<float>(bits & 1023);
  float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31)
    size = fraction == 0 ? std::numeric_limits<float>::infinity()
                         : std::numeric_limits<float>::quiet_NaN();
  return bits >> 15 != 0 ? -size : size;
}

inline std::int64_t sign_extended(std::uint64_t bits, std::size_t size) {
  return static_cast<std::int64_t>(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

inline double number_in(char const* item, array_field const& field) {
  if (field.kind == 'f' && field.size == sizeof(long double) && field.size > 8) {
    long double value = 0;
    std::memcpy(&value, item + field.offset, sizeof value);
    return static_cast<double>(value);
  }
  std::uint64_t const bits = load_bits(item + field.offset, field.size, field.is_big_endian);
  if (field.kind == 'u') return static_cast<double>(bits);
  if (field.kind == 'i') return static_cast<double>(sign_extended(bits, field.size));
  if (field.size == 8) return std::bit_cast<double>(bits);
  return field.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : from_half(bits);
}

/// In UTF-8, without its padding.
inline std::string text_in(char const* item, array_field const& field) {
  char const* bytes = item + field.offset;
  if (field.kind == 'S') return {bytes, std::find(bytes, bytes + field.size, '\0')};
  if (field.kind == 'p') {
    std::memcpy(static_cast<void*>(&bytes), bytes, sizeof(char const*));
    return bytes == nullptr ? "" : bytes;
  }
  std::string text;
  for (std::size_t at = 0; at < field.size; at += 4) {
    std::uint64_t const code = load_bits(bytes + at, 4, field.is_big_endian);
    if (code == 0) break;
    int const tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(tail == 0 ? code : 0xff80U >> tail | code >> 6 * tail);
    for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 63));
  }
  return text;
}

/// A number has the fewest digits that read back as its value.
inline void append_cell(std::string& text, char const* item, array_field const& field) {
  if (field.is_text()) {
    text += text_in(item, field);
    return;
  }
  std::array<char, 32> digits{};
  char* end = digits.data();
  char* const limit = end + digits.size();
  if (field.kind == 'f') {
    double const value = number_in(item, field);
    end = field.size <= 4 ? std::to_chars(end, limit, static_cast<float>(value)).ptr
                          : std::to_chars(end, limit, value).ptr;
  } else {
    std::uint64_t const bits = load_bits(item + field.offset, field.size, field.is_big_endian);
    if (auto const named = field.enumerators.find(bits); named != field.enumerators.end()) {
      text += named->second;
      return;
    }
    end = field.kind == 'u' ? std::to_chars(end, limit, bits).ptr
                            : std::to_chars(end, limit, sign_extended(bits, field.size)).ptr;
  }
  text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

}  // namespace hardwire::io::detail
