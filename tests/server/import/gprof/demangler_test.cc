#include "server/import/gprof/demangler.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace fabscope::testing {
namespace {

using gprof::Demangler;

// Each level is a pair of the one inside it, the second by reference. `skipped` parts come before.
std::string DoublingType(int levels, int skipped) {
  const auto reference = [](int part) {
    return part == 0 ? "S_" : fmt::format("S{}_", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[part - 1]);
  };
  std::string type = "1PI";
  for (int level = 1; level < levels; ++level) type += reference(skipped) + "I";
  type += "1a";
  for (int level = 0; level < levels; ++level) type += reference(skipped + 1 + level) + "E";
  return type;
}

// The names are those that c++filt prints.
TEST(DemanglerTest, GivesTheNamesOfTheGnuTools) {
  Demangler demangler(1 << 20);
  EXPECT_EQ(demangler.SourceName("_Z1f" + DoublingType(2, 0)), "f(P<P<a, a>, P<a, a> >)");
  EXPECT_EQ(demangler.SourceName("_ZN3FirC2Ei.constprop.0"), "Fir::Fir(int) [clone .constprop.0]");
  EXPECT_EQ(demangler.SourceName("_ZZ4mainENKUliE_clEi"),
            "main::{lambda(int)#1}::operator()(int) const");
  EXPECT_EQ(demangler.SourceName("_Z3sumIJidEEvDpT_"), "void sum<int, double>(int, double)");
  EXPECT_EQ(demangler.SourceName("f"), std::nullopt);
  EXPECT_EQ(demangler.SourceName("_Z1"), std::nullopt);
}

TEST(DemanglerTest, ASymbolThatStandsForGigabytesStaysAsItIs) {
  Demangler demangler(1 << 20);
  EXPECT_EQ(demangler.SourceName("_Z1f" + DoublingType(35, 0)), std::nullopt);
  // The printer searches a pack expansion before it prints any of it.
  EXPECT_EQ(demangler.SourceName("_Z1fDp" + DoublingType(35, 0)), std::nullopt);
  // Few parts, but each T_ is printed as the whole argument.
  std::string parameters;
  for (int i = 0; i < 300; ++i) parameters += "T_";
  EXPECT_EQ(demangler.SourceName("_Z1fI" + DoublingType(8, 1) + "Ev" + parameters), std::nullopt);
  EXPECT_NE(demangler.SourceName("_Z1fI" + DoublingType(8, 1) + "EvT_"), std::nullopt);
}

TEST(DemanglerTest, StopsWhenItsBudgetIsSpent) {
  Demangler demangler(10);
  EXPECT_EQ(demangler.SourceName("_Z6filterPKfi"), "filter(float const*, int)");
  EXPECT_EQ(demangler.SourceName("_Z6filterPKfi"), std::nullopt);
}

}  // namespace
}  // namespace fabscope::testing
