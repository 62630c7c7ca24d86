#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/classes.hpp>
#include <hardwire/io/input_file.hpp>

#include <fmt/format.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// The format of MNIST: two zero bytes, a type, a rank, big-endian sizes, then the values.
namespace hardwire::io::detail {

inline bool is_idx(input_file& file) {
  std::string_view const magic = file.peek(4);
  return magic.size() == 4 && magic[0] == 0 && magic[1] == 0 && magic[2] >= 8 && magic[2] <= 14;
}

struct idx_array {
  std::size_t columns = 1;
  std::string bytes;
};

inline idx_array read_idx_array(input_file& file) {
  auto const failure = [&](std::string_view what) {
    return error(fmt::format("{}: {}", file.name(), what));
  };
  if (!is_idx(file)) throw failure("not an idx file");
  std::string const magic(file.read(4));
  if (magic[2] != 8) throw failure("only idx files of unsigned bytes are read");
  idx_array array;
  std::size_t total = magic[3] > 0 ? 1 : 0;
  for (int axis = 0; axis < magic[3]; ++axis) {
    std::string_view const digits = file.read(4);
    if (digits.size() < 4) throw failure("the file is truncated");
    std::size_t size = 0;
    for (char const digit : digits) size = size << 8 | static_cast<unsigned char>(digit);
    total *= size;
    if (total > max_cells) throw failure("it declares more than 1,073,741,824 values");
    if (axis > 0) array.columns *= size;
  }
  if (total == 0) throw failure("there are no rows");
  for (auto chunk = file.read(); !chunk.empty(); chunk = file.read())
    if (array.bytes.append(chunk).size() > total) throw failure("it is longer than it declares");
  if (array.bytes.size() < total)
    throw failure(fmt::format("the file is truncated: {} of {} values", array.bytes.size(), total));
  return array;
}

/// The labels of train-images-idx3-ubyte are in train-labels-idx1-ubyte, plain or gzipped.
inline std::optional<std::filesystem::path> labels_beside(std::filesystem::path const& images) {
  std::string name = (images.extension() == ".gz" ? images.stem() : images.filename()).string();
  std::size_t const word = name.rfind("images");
  if (word == name.npos) return std::nullopt;
  name.replace(word, 6, "labels");
  if (std::size_t const rank = name.find("idx", word); rank != name.npos && rank + 3 < name.size())
    name[rank + 3] = '1';
  for (char const* const ending : {"", ".gz"})
    if (auto path = images.parent_path() / (name + ending); std::filesystem::exists(path))
      return path;
  return std::nullopt;
}

/// An images file, with its labels if they are wanted and lie beside it.
inline dataset read_idx(input_file& images, bool labelled) {
  idx_array const pixels = read_idx_array(images);
  auto const* const first = reinterpret_cast<unsigned char const*>(pixels.bytes.data());
  dataset data{.columns = pixels.columns,
               .values = std::vector<float>(first, first + pixels.bytes.size())};
  auto const path = labelled ? labels_beside(images.name()) : std::nullopt;
  if (!path) return data;
  input_file file(*path);
  idx_array const labels = read_idx_array(file);
  if (labels.columns != 1 || labels.bytes.size() != data.rows())
    throw error(fmt::format("{}: it holds {} labels for {} images", file.name(),
                            labels.bytes.size(), data.rows()));
  class_collector classes(data);
  for (char const label : labels.bytes)
    classes.add(std::to_string(static_cast<unsigned char>(label)));
  return data;
}

enum class idx_split { train, test };

inline std::optional<std::filesystem::path> find_images(std::filesystem::path const& folder,
                                                        idx_split split) {
  std::optional<std::filesystem::path> found;
  std::error_code code;
  for (auto const& entry : std::filesystem::directory_iterator(folder, code)) {
    std::filesystem::path const& path = entry.path();
    std::string const name = folded(path.filename().string());
    auto const has = [&](std::string_view word) { return name.find(word) != name.npos; };
    bool const in_split = split == idx_split::train ? has("train") : has("t10k") || has("test");
    if (!in_split || !has("images") || name[0] == '.' || !entry.is_regular_file() ||
        !(name.ends_with("ubyte") || name.ends_with("ubyte.gz")))
      continue;
    // Downloads often stay beside their unpacked copies.
    if (name.ends_with(".gz") && std::filesystem::is_regular_file(folder / path.stem())) continue;
    if (found)
      throw error(fmt::format("{}: both {} and {} are here; name the images file to read",
                              folder.string(), found->filename().string(),
                              path.filename().string()));
    found = path;
  }
  if (code) throw error(fmt::format("{}: cannot read: {}", folder.string(), code.message()));
  return found;
}

/// The path itself, or of a folder the images of one split.
inline std::filesystem::path data_file(std::filesystem::path const& path, idx_split split) {
  if (std::error_code code; !std::filesystem::is_directory(path, code)) return path;
  if (auto const images = find_images(path, split)) return *images;
  throw error(
      fmt::format("{}: the folder has no idx file such as {}-images-idx3-ubyte; name a file",
                  path.string(), split == idx_split::train ? "train" : "t10k"));
}

}  // namespace hardwire::io::detail
