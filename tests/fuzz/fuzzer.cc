// Mutates the first file of a bundle, and leaves the files around it as they are.
#include "tests/fuzz/fuzzer.h"

#include <array>
#include <random>

#include <fmt/core.h>

#include "tests/support/bundle.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace fabscope::testing {
namespace {

// Changes of single bytes seldom make these.
constexpr std::array kEdgeNumbers = {"0",
                                     "1",
                                     "-1",
                                     "255",
                                     "65536",
                                     "2147483647",
                                     "-2147483648",
                                     "4294967295",
                                     "9007199254",
                                     "9007199254740991",
                                     "9223372036854775807",
                                     "-9223372036854775808",
                                     "18446744073709551615",
                                     "7fffffffffffffff",
                                     "1e18",
                                     "1e308",
                                     "-1e308",
                                     "1e-308",
                                     "nan",
                                     "inf"};

void ReplaceNumber(std::string& text, std::minstd_rand& random) {
  const size_t start = text.find_first_of("0123456789", random() % text.size());
  if (start == std::string::npos) return;
  text.replace(start, text.find_first_not_of("0123456789.", start) - start,
               kEdgeNumbers[random() % kEdgeNumbers.size()]);
}

// Drops a line, copies it to another place, or both.
void MoveLine(std::string& text, std::minstd_rand& random) {
  const auto some_line = [&] { return text.rfind('\n', random() % (text.size() + 1)) + 1; };
  const size_t start = some_line();
  const std::string line = text.substr(start, text.find('\n', start) - start) + "\n";
  const auto choice = random() % 3;
  if (choice != 0) text.erase(start, line.size());
  if (choice != 1) text.insert(some_line(), line);
}

void MutateBytes(std::string& text) {
  const size_t size = text.size();
  text.resize(size + 256);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), size, text.size()));
}

}  // namespace

void RequireNo(std::string_view flaw) {
  if (flaw.empty()) return;
  fmt::print(stderr, "SUMMARY: a wrong answer: {}\n", flaw);
  std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  Bundle bundle = Unpack(BytesOf(data, size));
  if (bundle.empty()) bundle.emplace_back("file", "");
  std::string& text = bundle.front().second;
  std::minstd_rand random(seed);
  // In a binary file, such edits would only shift everything that follows.
  const bool is_text = !text.empty() && text.find('\0') == std::string::npos;
  const auto choice = is_text ? random() % 4 : 3;
  if (choice == 0) {
    ReplaceNumber(text, random);
  } else if (choice == 1) {
    MoveLine(text, random);
  } else {
    MutateBytes(text);
  }
  const std::string bytes = Pack(bundle);
  return bytes.size() > max_size ? size : bytes.copy(reinterpret_cast<char*>(data), max_size);
}

}  // namespace fabscope::testing
