#include "scratch.hpp"

#include <hardwire/io/positions.hpp>

TEST_CASE("cell positions are the same however the file is laid out") {
  scratch_folder const folder;
  std::vector<hw::cell_position> const expected{{0, 1.5}, {2, -3}, {4, 5}};
  for (char const* const text :
       {"cell,x,y\n0,0,1.5\n1,2,-3\n2,4,5\n", "2,4,5\n0,0,1.5\n1,2,-3",
        "Sensor\r\n\r\nY;X;Cell;note\r\n1,5;0;1;a\r\n-3;2;2;b\r\n5;4;3;c\r\n",
        ",cell,x,y\n0,2,4,5\n1,1,2,-3\n2,0,0,1.5\n"}) {
    CAPTURE(text);
    CHECK(hw::io::read_positions(folder.put("p.csv", text)) == expected);
  }
}

TEST_CASE("columns that are named for their cells get those cells' positions") {
  scratch_folder const folder;
  auto const file = folder.put("p.csv", "cell,x,y\n0,0,0\n1,1,0\n2,2,0\n");
  CHECK(hw::io::read_positions(file, strings{"q_2", "q_0", "q_1"})[0].x == 2);
  CHECK(hw::io::read_positions(file, strings{"q_1", "q_2", "q_3"})[0].x == 0);
  CHECK(hw::io::read_positions(file, strings{"a1", "b1", "c"})[0].x == 0);
}

TEST_CASE("bad cell positions are refused with their place") {
  scratch_folder const folder;
  for (auto const& [text, message] :
       {std::pair{"cell,x,y\n0,1,1\n0,2,2\n", ":3: column 1 (\"cell\") holds \"0\", as an earlier"},
        {"cell,x,y\n0,1,1\n1,,2\n", ":3: column 2"},
        {"cell,x,y\n0,1,1\n1,2,2\n2,2,far\n3,1,2\n", ":4: column 3"},
        {"cell,x,y\n0.5,1,1\n", "whole number"},
        {"cell,x,y\n0,1,1\n2,2,2\n", "no cell 1"},
        {"cell,x\n0,1\n", "one column \"y\""},
        {"cell,x,y,z\n0,1,1,1\n", "plane"},
        {"5,1\n6,1\n", "cell, x and y"}})
    CHECK_THROWS_WITH(hw::io::read_positions(folder.put("p.csv", text)),
                      ContainsSubstring(message));
}
