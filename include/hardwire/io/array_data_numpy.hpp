#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/array_data_cells.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/io/npy.hpp>
#include <hardwire/io/npz.hpp>

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The arrays of .npy and .npz files, read some rows at a time.
namespace hardwire::io::detail {

struct npy_bytes {
  /// Reads up to `count` bytes, and says how many there were.
  std::function<std::size_t(char* into, std::size_t count)> read;
  std::function<void(std::size_t offset)> seek;  ///< Unset for compressed data and pipes.
  std::optional<std::size_t> size;

  /// Memory follows what the file yields, not what it declares.
  void append(std::string& bytes, std::size_t count) const {
    while (count > 0) {
      std::size_t const piece = std::min<std::size_t>(count, 1 << 20);
      bytes.resize(bytes.size() + piece);
      if (read(bytes.data() + bytes.size() - piece, piece) != piece) throw error("it is truncated");
      count -= piece;
    }
  }

  /// Reaching the end also checks the checksum of compressed data.
  void require_end() const {
    if (char extra = 0; read(&extra, 1) != 0) throw error("it is longer than its shape says");
  }
};

/// `type` is such as <f4 or |S12. Padding has the kind V.
inline array_field npy_field(std::string_view type) {
  if (type.starts_with("|O"))
    throw error(
        "it holds Python objects, which are pickled and never read; save it with .astype(float), "
        "or .astype(str) for text");
  array_field field;
  if (type.size() > 2) {
    field.kind = type[1] == 'b' ? 'u' : type[1];
    field.size = std::min<std::size_t>(parse_count(type.substr(2)).value_or(0), 1 << 24);
    field.is_big_endian = type[0] == '>';
  }
  if (field.kind == 'U') field.size *= 4;
  bool const is_word = std::has_single_bit(field.size) && field.size <= 8;
  bool const is_long = field.size == sizeof(long double) && !field.is_big_endian;
  if (field.kind == 'f' ? (is_word && field.size > 1) || is_long
      : field.kind == 'i' || field.kind == 'u'
          ? is_word
          : field.size > 0 && std::string_view("SUV").find(field.kind) < 3)
    return field;
  throw error(fmt::format("its type is {}; save it as floats, integers, booleans or text",
                          in_quotes(type)));
}

/// Takes a Python string from the start of `text`, and the blanks and commas after it.
inline std::string take_python_string(std::string_view& text, bool is_latin1) {
  if (!text.starts_with('\'') && !text.starts_with('"'))
    throw error("its header is corrupt, or it has nested fields; give each column a plain field");
  std::string value;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != text[0]; ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    std::array<char, 4> const code{text[at]};
    value += is_latin1 ? text_in(code.data(), {.kind = 'U', .size = 4}) : std::string(1, text[at]);
  }
  text.remove_prefix(std::min(text.find_first_not_of(", ", at + 1), text.size()));
  return value;
}

inline void read_npy_fields(std::string_view header, bool is_latin1, stored_array& array) {
  std::size_t const key = header.find("'descr':");
  if (key == header.npos) throw error("its header is corrupt");
  std::string_view text = trimmed(header.substr(key + 8));
  auto const add = [&](std::string name) {
    array_field field = npy_field(take_python_string(text, false));
    field.name = std::move(name);
    field.offset = std::exchange(array.item_bytes, array.item_bytes + field.size);
    if (field.kind != 'V') array.fields.push_back(std::move(field));
  };
  if (!text.starts_with('[')) return add("");
  for (text.remove_prefix(1); text.starts_with('(');) {
    text.remove_prefix(1);
    add(take_python_string(text, is_latin1));
    if (!text.starts_with(')')) throw error("a field is an array; give each column its own field");
    text.remove_prefix(std::min(text.find_first_not_of(", ", 1), text.size()));
  }
}

class npy_rows {
 public:
  npy_rows(npy_bytes file, stored_array layout, std::size_t start, bool is_fortran)
      : file_(std::move(file)),
        layout_(std::move(layout)),
        start_(start),
        is_fortran_(is_fortran) {}

  std::string_view operator()(std::size_t rows) {
    batch_.clear();
    if (is_fortran_) {
      gather(rows);
    } else {
      file_.append(batch_, rows * layout_.row_bytes());
      if (done_ + rows == layout_.rows()) file_.require_end();
    }
    done_ += rows;
    return batch_;
  }

 private:
  /// In Fortran order each column lies whole. Where the file cannot seek, it is all held.
  void gather(std::size_t rows) {
    std::size_t const item = layout_.item_bytes;
    std::size_t const items = layout_.items();
    if (done_ == 0) read_through();
    batch_.resize(rows * items * item);
    for (std::size_t stored = 0; stored < items; ++stored) {
      std::size_t column = 0;
      for (std::size_t axis = 1, rest = stored; axis < layout_.shape.size(); ++axis) {
        column = column * layout_.shape[axis] + rest % layout_.shape[axis];
        rest /= layout_.shape[axis];
      }
      std::size_t first = (stored * layout_.rows() + done_) * item;
      if (file_.seek) {
        file_.seek(start_ + std::exchange(first, 0));
        held_.clear();
        file_.append(held_, rows * item);
      }
      for (std::size_t r = 0; r < rows; ++r)
        std::memcpy(&batch_[(r * items + column) * item], &held_[first + r * item], item);
    }
  }

  /// Seeking would pass over an archive's checksum.
  void read_through() {
    if (!file_.seek && layout_.bytes() > static_cast<double>(max_array_bytes))
      throw error(
          "compressed and in Fortran order, it is past the limit of 2 GiB; save "
          "numpy.ascontiguousarray of it");
    for (std::size_t left = layout_.rows() * layout_.row_bytes(); left > 0;) {
      std::size_t const piece = std::min<std::size_t>(left, 1 << 20);
      if (file_.seek) held_.clear();
      file_.append(held_, piece);
      left -= piece;
    }
    file_.require_end();
  }

  npy_bytes file_;
  stored_array layout_;
  std::size_t start_;
  bool is_fortran_;
  std::size_t done_ = 0;
  std::string batch_;
  std::string held_;
};

inline stored_array open_npy(std::string name, npy_bytes file) {
  stored_array array{.name = std::move(name)};
  try {
    std::string start;
    file.append(start, 10);
    if (!start.starts_with(npy_magic) || start[6] < 1 || start[6] > 3)
      throw error("it is not a numpy array");
    if (start[6] > 1) file.append(start, 2);
    std::size_t const length = load_bits(&start[8], start.size() - 8, false);
    if (length > 1 << 24) throw error("its header is past the limit of 16 MiB");
    std::string header;
    file.append(header, length);
    // A field may have the name of a key, and numpy writes the fields first.
    std::string_view const keys =
        std::string_view(header).substr(header.rfind(']') == header.npos ? 0 : header.rfind(']'));
    array.shape = npy_shape(npy_entry(keys, "'shape'", '(', ')'));
    if (array.shape.size() > 64) throw error("its shape is corrupt");
    if (array.shape.empty()) return array;  // One value is no data.
    read_npy_fields(header, start[6] < 3, array);
    std::size_t const offset = start.size() + length;
    if (file.size && static_cast<double>(*file.size - offset) != array.bytes())
      throw error(
          fmt::format("its shape ({}) does not match its {} bytes: it is truncated or corrupt",
                      fmt::join(array.shape, ", "), *file.size - offset));
    bool const is_fortran = npy_entry(keys, "'fortran_order'", ':', ',') != "False";
    array.read = npy_rows(std::move(file), array, offset, is_fortran);
  } catch (error const& e) {
    array.refusal = e.what();
  }
  return array;
}

inline stored_array open_npy_file(std::string name, input_file opened) {
  std::filesystem::path const path = opened.name();
  std::error_code code;
  if (std::filesystem::is_regular_file(path, code)) {
    auto const plain = std::make_shared<std::ifstream>(path, std::ios::binary);
    if (plain->peek() == static_cast<unsigned char>(npy_magic[0]))
      return open_npy(std::move(name), {[plain](char* into, std::size_t count) {
                                          plain->read(into, static_cast<std::streamsize>(count));
                                          return static_cast<std::size_t>(plain->gcount());
                                        },
                                        [plain](std::size_t offset) {
                                          plain->clear();
                                          plain->seekg(static_cast<std::streamoff>(offset));
                                        },
                                        std::filesystem::file_size(path, code)});
  }
  auto const file = std::make_shared<input_file>(std::move(opened));
  return open_npy(std::move(name), {[file](char* into, std::size_t count) {
                    return file->read(count).copy(into, count);
                  }});
}

inline std::vector<stored_array> open_npz_arrays(std::filesystem::path const& path) {
  struct open_member {
    std::shared_ptr<zip_t> archive;
    std::unique_ptr<zip_file_t, released_by<zip_fclose>> file;
  };
  std::shared_ptr<zip_t> const archive = open_zip(path);
  std::vector<zip_stat_t> const members = members_of(archive.get(), path);
  if (members.size() > 4096)
    throw error(path.string() + ": it is past the limit of 4,096 arrays; save them as one table");
  std::vector<stored_array> arrays;
  for (zip_stat_t const& stat : members) {
    std::string_view const name = stat.name;
    if (!name.ends_with(".npy")) continue;
    auto const member = std::make_shared<open_member>();
    member->archive = archive;
    member->file.reset(zip_fopen_index(archive.get(), stat.index, 0));
    if (!member->file)
      throw error(fmt::format("{}: corrupt ({})", path.string(), zip_strerror(archive.get())));
    auto const checked = [member](zip_int64_t result) {
      if (result >= 0) return static_cast<std::size_t>(result);
      throw error(fmt::format("it is corrupt ({})", zip_file_strerror(member->file.get())));
    };
    npy_bytes bytes{.read =
                        [=](char* into, std::size_t count) {
                          return checked(zip_fread(member->file.get(), into, count));
                        },
                    .size = stat.size};
    if (stat.comp_method == ZIP_CM_STORE)
      bytes.seek = [=, index = stat.index, is_fresh = false](std::size_t offset) mutable {
        // A member that was read to its end yields nothing more, wherever it seeks.
        if (!std::exchange(is_fresh, true))
          member->file.reset(zip_fopen_index(member->archive.get(), index, 0));
        if (!member->file) throw error("it is corrupt");
        checked(zip_fseek(member->file.get(), static_cast<zip_int64_t>(offset), SEEK_SET));
      };
    arrays.push_back(open_npy(std::string(name.substr(0, name.size() - 4)), std::move(bytes)));
  }
  if (arrays.empty())
    throw error(path.string() +
                ": this zip archive holds no numpy arrays; unpack it, or if it is "
                "a spreadsheet, save it as CSV");
  return arrays;
}

}  // namespace hardwire::io::detail
