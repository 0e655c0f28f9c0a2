#include <string>
#include <vector>

#include "runner/keeper.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() >= 3 && words[0] == "keep")
    return mwbench::keep(words[1], {words.begin() + 2, words.end()});
  return 2;
}
