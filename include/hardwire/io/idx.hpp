#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/data/dataset.hpp>
#include <hardwire/io/batches.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/classes.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/io/model_check.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The format of MNIST: two zero bytes, a type, a rank, big-endian sizes, then the values.
namespace hardwire::io::detail {

inline bool is_idx(input_file& file) {
  if (file.table() != nullptr) return false;
  std::string_view const magic = file.peek(4);
  return magic.size() == 4 && magic[0] == 0 && magic[1] == 0 && magic[2] >= 8 && magic[2] <= 14;
}

/// The rows of one idx file, some at a time.
class idx_array {
 public:
  explicit idx_array(input_file& file) : file_(file) {
    if (!is_idx(file)) throw failure("not an idx file");
    std::string const magic(file.read(4));
    if (magic[2] != 8) throw failure("only idx files of unsigned bytes are read");
    total_ = magic[3] > 0 ? 1 : 0;
    for (int axis = 0; axis < magic[3]; ++axis) {
      std::string_view const digits = file.read(4);
      if (digits.size() < 4) throw failure("the file is truncated");
      std::size_t size = 0;
      for (char const digit : digits) size = size << 8 | static_cast<unsigned char>(digit);
      total_ *= size;
      if (total_ > max_cells) throw failure("it declares more than 1,073,741,824 values");
      if (axis > 0) columns_ *= size;
    }
    if (total_ == 0) throw failure("there are no rows");
    if (columns_ > max_columns) throw failure("it declares more than 1,048,576 values a row");
  }

  std::size_t columns() const { return columns_; }
  std::size_t values() const { return total_; }
  std::size_t rows() const { return total_ / columns_; }

  /// Up to `count` more rows; none at the end. Valid until the next call.
  std::span<unsigned char const> next(std::size_t count) {
    std::size_t const wanted = std::min(count * columns_, total_ - done_);
    if (wanted == 0 && !file_.peek(1).empty()) throw failure("it is longer than it declares");
    std::string_view const bytes = file_.read(wanted);
    done_ += bytes.size();
    if (bytes.size() < wanted)
      throw failure(fmt::format("the file is truncated: {} of {} values", done_, total_));
    return {reinterpret_cast<unsigned char const*>(bytes.data()), bytes.size()};
  }

 private:
  error failure(std::string_view what) const {
    return error(fmt::format("{}: {}", file_.name(), what));
  }

  input_file& file_;
  std::size_t columns_ = 1;
  std::size_t total_ = 0;
  std::size_t done_ = 0;
};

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

/// Calls `take(pixels, batch)` for some images at a time. `batch` has their labels, if those are
/// wanted and lie beside the file.
void for_each_idx_rows(input_file& file, bool labelled, auto take) {
  idx_array images(file);
  std::optional<input_file> labels_file;
  std::optional<idx_array> labels;
  if (auto const path = labelled ? labels_beside(file.name()) : std::nullopt) {
    idx_array const& beside = labels.emplace(labels_file.emplace(*path));
    if (beside.columns() != 1 || beside.rows() != images.rows())
      throw error(fmt::format("{}: it holds {} labels for {} images", path->string(),
                              beside.values(), images.rows()));
  }
  dataset batch{.columns = images.columns()};
  class_collector classes(batch);
  std::size_t const count = batch_rows(batch.columns);
  while (true) {
    auto const pixels = images.next(count);
    batch.labels.clear();
    if (labels)
      for (unsigned char const label : labels->next(count)) classes.add(std::to_string(label));
    if (pixels.empty()) return;
    take(pixels, batch);
  }
}

inline void stream_idx(input_file& file, bool labelled, batch_sink const& deliver) {
  for_each_idx_rows(file, labelled, [&](std::span<unsigned char const> pixels, dataset& batch) {
    batch.values.assign(pixels.begin(), pixels.end());
    deliver(batch);
  });
}

/// The pixels stay bytes until the file has proved whole.
inline dataset read_idx(input_file& file, bool labelled) {
  dataset data;
  std::vector<unsigned char> all;
  for_each_idx_rows(file, labelled, [&](std::span<unsigned char const> pixels, dataset& batch) {
    all.insert(all.end(), pixels.begin(), pixels.end());
    data.labels.insert(data.labels.end(), batch.labels.begin(), batch.labels.end());
    data.columns = batch.columns;
    data.class_names = batch.class_names;
  });
  data.values.assign(all.begin(), all.end());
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
