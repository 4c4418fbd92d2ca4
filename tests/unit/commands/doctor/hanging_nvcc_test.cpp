#include <gtest/gtest.h>

#include "commands/doctor/machine_checks.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

TEST(Doctor, AHangIsNotTakenForAnAbsentHostCompiler) {
  const auto catalog = Catalog::load({}).value();
  const MachineSurvey machine{
      .active = ActiveToolchain{.toolkit = {.version = {12, 9}}, .is_on_path = true, .hangs = true}};
  const KnownFaults faults;
  const auto findings = check_toolchain({machine, {}, DriverLimits({}, catalog), catalog, faults});
  EXPECT_EQ(mapped(findings, &Finding::rule), Strings{"nvcc-does-not-answer"});
}

}  // namespace
}  // namespace warpmend
