#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/io/npy.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>
#include <zip.h>

#include <filesystem>
#include <list>
#include <map>
#include <memory>
#include <string>

namespace hardwire::io {

using array_map = std::map<std::string, named_array>;

namespace detail {

template <auto Release>
struct released_by {
  void operator()(auto* handle) const { Release(handle); }
};
using zip_handle = std::unique_ptr<zip_t, released_by<zip_discard>>;
using zip_source_handle = std::unique_ptr<zip_source_t, released_by<zip_source_free>>;

/// libzip reads `bytes` when the archive is closed.
inline void add_member(zip_t* archive, std::string const& name, std::string const& bytes) {
  constexpr zip_uint16_t first_of_1980 = 1 << 5 | 1;  // One date, so one content gives one file.
  zip_source_t* const source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
  zip_int64_t const index = zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_GUESS);
  if (index < 0) zip_source_free(source);
  auto const member = static_cast<zip_uint64_t>(index);
  if (index < 0 || zip_file_set_dostime(archive, member, 0, first_of_1980, 0) != 0 ||
      zip_set_file_compression(archive, member, ZIP_CM_DEFLATE, 1) != 0)
    throw error(zip_strerror(archive));
}

inline std::string zipped(array_map const& arrays) {
  zip_source_handle const memory(zip_source_buffer_create(nullptr, 0, 0, nullptr));
  zip_handle archive(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr));
  if (!archive) throw std::bad_alloc();
  zip_source_keep(memory.get());
  std::list<std::string> members;
  std::size_t total = 0;
  for (auto const& [name, array] : arrays) {
    try {
      total += members.emplace_back(to_npy(array)).size();
      if (total > max_array_bytes) throw error("the arrays are past the limit of 2 GiB");
      add_member(archive.get(), name + ".npy", members.back());
    } catch (error const& e) {
      throw error(fmt::format("array {}: {}", in_quotes(name), e.what()));
    }
  }
  zip_t* const closing = archive.release();
  if (zip_close(closing) != 0) {
    archive.reset(closing);
    throw error(zip_strerror(closing));
  }
  // libzip writes nothing for an archive with no members; this is the empty directory record.
  if (arrays.empty()) return std::string("PK\5\6").append(18, '\0');
  zip_stat_t stat{};
  if (zip_source_stat(memory.get(), &stat) != 0 || zip_source_open(memory.get()) != 0)
    throw error(zip_error_strerror(zip_source_error(memory.get())));
  std::string bytes(stat.size, '\0');
  if (zip_source_read(memory.get(), bytes.data(), stat.size) != std::ssize(bytes))
    throw error(zip_error_strerror(zip_source_error(memory.get())));
  return bytes;
}

/// Memory follows what the member yields, not what it declares. Reaching its end checks the CRC.
inline std::string read_member(zip_t* archive, zip_stat_t const& stat) {
  std::unique_ptr<zip_file_t, released_by<zip_fclose>> const file(
      zip_fopen_index(archive, stat.index, 0));
  if (!file) throw error(fmt::format("it is corrupt ({})", zip_strerror(archive)));
  std::string bytes;
  std::string chunk(1 << 16, '\0');
  while (zip_int64_t const count = zip_fread(file.get(), chunk.data(), chunk.size())) {
    if (count < 0) throw error(fmt::format("it is corrupt ({})", zip_file_strerror(file.get())));
    bytes.append(chunk.data(), static_cast<std::size_t>(count));
    if (bytes.size() > stat.size) throw error("it is corrupt (longer than it declares)");
  }
  return bytes;
}

inline zip_handle open_zip(std::filesystem::path const& path) {
  std::error_code code;
  static_cast<void>(std::filesystem::file_size(path, code));
  if (code) throw error(fmt::format("{}: cannot read: {}", path.string(), code.message()));
  int reason = 0;
  // No CRC covers a member's name, so its two copies are compared.
  zip_handle archive(zip_open(path.c_str(), ZIP_RDONLY | ZIP_CHECKCONS, &reason));
  if (archive) return archive;
  if (reason == ZIP_ER_OPEN)
    throw error(
        fmt::format("{}: cannot read: {}", path.string(), std::generic_category().message(errno)));
  throw error(path.string() + ": not an .npz file, or a truncated or corrupt one");
}

/// The most bytes that so many packed ones may stand for. `write_npz` packs even zeros less
/// tightly.
inline std::size_t most_unpacked(std::size_t packed) { return (1 << 24) + 256 * packed; }

inline constexpr std::string_view too_compressed =
    "it declares a size past the limit of 256 times what is stored; if that is right, save it "
    "uncompressed";

inline std::vector<zip_stat_t> members_of(zip_t* archive, std::filesystem::path const& path) {
  std::vector<zip_stat_t> members(static_cast<std::size_t>(zip_get_num_entries(archive, 0)));
  std::size_t room = most_unpacked(std::filesystem::file_size(path));
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (zip_stat_index(archive, i, 0, &members[i]) != 0)
      throw error(fmt::format("{}: corrupt ({})", path.string(), zip_strerror(archive)));
    if (members[i].size > room) throw error(fmt::format("{}: {}", path.string(), too_compressed));
    room -= members[i].size;
  }
  return members;
}

}  // namespace detail

/// Writes arrays for `numpy.load`, whole or not at all. The same arrays give the same bytes.
inline void write_npz(std::filesystem::path const& path, array_map const& arrays) {
  std::string bytes;
  try {
    bytes = detail::zipped(arrays);
  } catch (error const& e) {
    throw error(fmt::format("{}: cannot write: {}", path.string(), e.what()));
  }
  write_file(path, bytes);
}

/// Reads what `write_npz`, `numpy.savez` or `numpy.savez_compressed` wrote.
inline array_map read_npz(std::filesystem::path const& path) {
  detail::zip_handle const archive = detail::open_zip(path);
  std::vector<zip_stat_t> const members = detail::members_of(archive.get(), path);
  std::size_t room = max_array_bytes;
  for (zip_stat_t const& member : members) {
    if (member.size > room)
      throw error(path.string() + ": its arrays declare a size past the limit of 2 GiB");
    room -= member.size;
  }
  // A string of one byte takes many more in memory.
  std::size_t strings_left =
      detail::most_unpacked(std::filesystem::file_size(path)) / sizeof(std::string) * 4;
  array_map arrays;
  for (zip_stat_t const& member : members) {
    std::string name = member.name;
    try {
      if (!name.ends_with(".npy")) throw error("it is not a numpy array");
      name.resize(name.size() - 4);
      named_array array =
          detail::from_npy(detail::read_member(archive.get(), member), strings_left);
      if (auto const* const strings = std::get_if<std::vector<std::string>>(&array.values))
        strings_left -= strings->size();
      if (!arrays.emplace(name, std::move(array)).second) throw error("it occurs twice");
    } catch (error const& e) {
      throw error(
          fmt::format("{}: array {}: {}", path.string(), detail::in_quotes(name), e.what()));
    }
  }
  return arrays;
}

}  // namespace hardwire::io
