#include "volume/ops/recipe.hpp"

#include <gmock/gmock.h>

#include "tests/support/volumes.hpp"

namespace vxs::test {

using testing::AllOf;
using testing::HasSubstr;

TEST(Recipe, ReadsEachTypeOfParameter) {
  EXPECT_EQ(parseStep("gaussian sigma=1.5mm").get<Length>("sigma"),
            (Length{1.5, LengthUnit::Millimetres}));
  const Step step = parseStep("threshold min=-950.5 max=40% label=7 within=1,2 overwrite=no");
  EXPECT_EQ(step.get<Intensity>("min"), (Intensity{-950.5, false}));
  EXPECT_EQ(step.get<Intensity>("max"), (Intensity{40, true}));
  EXPECT_EQ(step.get<Level>("label"), 7);
  EXPECT_EQ(step.get<LabelList>("within"), (LabelList{1, 2}));
  EXPECT_EQ(step.get<std::string>("overwrite"), "no");
}

TEST(Recipe, AStepsTextParsesToTheSameStep) {
  for (const char* line :
       {"gaussian sigma=0.30000000000000004mm", "median radius=1vox", "median radius=20um",
        "threshold max=1e-07", "threshold min=40% label=65535 within=1,2 overwrite=no"}) {
    EXPECT_EQ(parseStep(line).text(), line);
  }
  for (const Operation& operation : operations()) {
    const Step step = parseStep(operation.name + " " + operation.example);
    EXPECT_EQ(parseStep(step.text()), step);
  }
}

TEST(Recipe, TakesLinesAsPeopleTypeThem) {
  const Steps tidy = parseRecipe("gaussian sigma=1.5um\nthreshold min=300 within=1,2\n", "tidy");
  ASSERT_EQ(tidy.size(), 2);
  for (const char* text :
       {"\xEF\xBB\xBFgaussian sigma=1.5um\r\nthreshold min=300 within=1,2\r\n",
        "# smooth\n\n  GAUSSIAN\tSigma = 1.5 \u00B5m # why\nThreshold within=1, 2 min= +300",
        "gaussian sigma=\"1.5 \u03BCm\"\rthreshold min=3e2 within=\"1,2\""}) {
    EXPECT_EQ(parseRecipe(text, "typed"), tidy) << text;
  }
}

TEST(Recipe, AStepThatIsOffIsWrittenAsAComment) {
  const std::string text = "median radius=1vox\n# off: describe name=\"a # b\"\n";
  const Steps steps = parseRecipe(text + "# off: only a remark\n", "mine");
  ASSERT_EQ(steps.size(), 2);
  EXPECT_FALSE(steps[1].isOn());
  EXPECT_NE(steps[1], parseStep(steps[1].text()));
  EXPECT_EQ(formatRecipe(steps), text);
  EXPECT_THAT(linesOf(steps), testing::ElementsAre("median radius=1vox"));
}

TEST(Recipe, ANameWithControlCodesIsReadBackAsItWasWritten) {
  const Step step = parseStep("describe name=\x01left\x02lung\x7F");
  EXPECT_EQ(step.text(), "describe name=\"left lung\"");
  EXPECT_EQ(parseStep(step.text()), step);
  EXPECT_THAT(errorOf<UsageError>([] { parseStep("describe name=\x01"); }), HasSubstr("some text"));
}

TEST(Recipe, NamesTheFaultAndTheNearestSpelling) {
  const auto error = [](const char* line) { return errorOf<UsageError>([&] { parseStep(line); }); };
  EXPECT_THAT(error("gausian sigma=1mm"),
              AllOf(HasSubstr("'gausian'"), HasSubstr("did you mean 'gaussian'")));
  EXPECT_THAT(error("median raduis=1mm"), HasSubstr("did you mean 'radius'"));
  EXPECT_THAT(error("gaussian sigma=1.5"), AllOf(HasSubstr("sigma=1.5"), HasSubstr("unit")));
  EXPECT_THAT(error("gaussian sigma=1,500mm"), HasSubstr("1,500"));
  EXPECT_THAT(error("gaussian sigma=-1mm"), HasSubstr("0 or more"));
  EXPECT_THAT(error("gaussian 1mm"), HasSubstr("key=value"));
  EXPECT_THAT(error("gaussian sigma=1mm sigma=2mm"), HasSubstr("twice"));
  EXPECT_THAT(error("threshold min=nan"), HasSubstr("min=nan"));
  EXPECT_THAT(error("threshold min= max=3"), HasSubstr("min=:"));
  EXPECT_THAT(error("threshold min==3"), HasSubstr("min="));
  EXPECT_THAT(error("threshold label=4294967296"), HasSubstr("4294967295"));
  EXPECT_THAT(errorOf([] { parseRecipe("median\n\nblur\n", "mine.txt"); }),
              HasSubstr("mine.txt, line 3"));
}

}  // namespace vxs::test
