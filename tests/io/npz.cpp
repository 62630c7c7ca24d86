#include "scratch.hpp"

#include <hardwire/io/npz.hpp>

TEST_CASE("arrays of every type and rank come back as they were") {
  scratch_folder const folder;
  hw::io::array_map const arrays{{"scalar", {{}, std::vector<double>{0.1}}},
                                 {"empty", {{0, 3}, std::vector<float>{}}},
                                 {"a/b", {{1, 2, 1}, std::vector<std::int32_t>{-1, 2}}},
                                 {"bytes", {{2}, std::vector<std::uint8_t>{0, 255}}},
                                 {"wide", {{1}, std::vector<std::uint64_t>{~std::uint64_t{0}}}},
                                 {"text", {{3}, strings{"", "a\nb", std::string("x\0y", 3)}}}};
  for (auto const& content : {arrays, hw::io::array_map{}}) {
    hw::io::write_npz(folder.path / "a.npz", content);
    CHECK(hw::io::read_npz(folder.path / "a.npz") == content);
  }
}

TEST_CASE("a failed write leaves the old file") {
  scratch_folder const folder;
  auto const path = folder.put("a.npz", "old");
  CHECK_THROWS_WITH(hw::io::write_npz(path, {{"a", {{2}, std::vector<float>{1}}}}),
                    ContainsSubstring("does not match"));
  CHECK(hw::testing::bytes_of(path) == "old");
}

TEST_CASE("an array that declares an absurd shape is refused before memory is taken") {
  using hw::io::detail::from_npy;
  using hw::io::detail::npy_header;
  CHECK_THROWS_WITH(from_npy(npy_header("<f4", {1U << 31, 1U << 31, 4})),
                    ContainsSubstring("limit"));
  CHECK_THROWS_WITH(from_npy(npy_header("<f4", {1U << 30})), ContainsSubstring("its length"));
  CHECK_THROWS_WITH(from_npy(npy_header("|S0", {1U << 30})), ContainsSubstring("its type"));
}

TEST_CASE("a damaged array header is read or refused") {
  std::string const sound = hw::io::detail::to_npy({{2, 1}, strings{"ab", "c"}});
  std::size_t refused = 0;
  for (std::size_t at = 0; at < sound.size(); ++at) {
    CHECK_THROWS_AS(hw::io::detail::from_npy(sound.substr(0, at)), hw::error);
    for (char const c : {'\0', '9', ',', '\'', ')', '\xff'}) {
      try {
        hw::io::detail::from_npy(std::string(sound).replace(at, 1, 1, c));
      } catch (hw::error const&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 200);
}
