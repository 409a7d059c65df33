// Each check passes what it should, and fails on each fault that it is there for.

#include "tests/transcripts/checks.h"

#include "gtest/gtest.h"

namespace gpuwire::transcripts {
namespace {

constexpr char kRun[] = R"(1 = Suite.Test
1 cudaMalloc 0 1=set
1 cublasSscal_v2 0
1 cudaMemcpy 0 1=#aa
1 cublasSscal_v2 7
1 cublasSscal_v2 7
1 cublasSscal_v2 1
1 cudaMemGetInfo 0 1=10 2=20
1 cublasSaxpy ?
1 cublasScopy ?
1 cublasGetError 0
1 cudaSetDevice 101
1 cudaPointerGetAttributes 0 1=02000000000000000000004d227f0000
)";

Transcript With(std::string_view old_text = "", std::string_view new_text = "") {
  std::string text = kRun;
  return ParseTranscript(text.replace(text.find(old_text), old_text.size(), new_text));
}

std::string Problems(const Report& report) {
  std::string text;
  for (const std::string& problem : report.problems) text += problem + ";";
  return text;
}

std::string Identical(const Transcript& again, const Transcript& ours, const char* listed = "") {
  Exceptions exceptions(listed);
  return Problems(CheckIdentical(With(), again, ours, exceptions));
}

std::string Statuses(const Transcript& transcript, const char* listed = "") {
  Exceptions exceptions(listed);
  return Problems(CheckStatuses(MakeRecording(With()), transcript, &exceptions));
}

std::string Coverage(const char* function, const char* recording = "", const char* listed = "") {
  Exceptions exceptions(listed);
  return Problems(CheckCoverage({function}, recording, With(), exceptions));
}

TEST(TranscriptTest, TimingLeavesNoTrace) {
  EXPECT_TRUE(ParseTranscript("1 = T\n2 b 0\n3 = Child\n3 a 0\n1 q 600\n1 q 600\n1 q 0\n") ==
              ParseTranscript("7 = T\n7 q 0\n5 a 0\n9 b 0\n"));
  EXPECT_FALSE(ParseTranscript("1 = T\n1 q 600\n") == ParseTranscript("1 = T\n"));
}

TEST(IdenticalTest, NamesTheTestAndTheCallThatDiffer) {
  EXPECT_EQ(Identical(With(), With()), "");
  EXPECT_EQ(
      Identical(With(), With("#aa", "#ab")),
      "Suite.Test, call 3, cudaMemcpy:1 after cublasSscal_v2: natively #aa, through gpuwire #ab;");
  EXPECT_EQ(Identical(With(), With("101", "1")),
            "Suite.Test, call 11: natively cudaSetDevice with status 101 and 0 outputs, "
            "through gpuwire cudaSetDevice with status 1 and 0 outputs;");
  EXPECT_NE(Identical(With(), With("1 cudaSetDevice 101\n", "")), "");
  EXPECT_NE(Identical(With(), With("101\n", "101\n1 cudaFree 0\n")), "");
  EXPECT_NE(Identical(With(), {}), "");
}

TEST(IdenticalTest, ToleratesOnlyWhatVariesNativelyOrIsListed) {
  EXPECT_EQ(Identical(With("#aa", "#ac"), With("#aa", "#ab")), "");
  EXPECT_NE(Identical(With("1=10", "1=11"), With("2=20", "2=21")), "");
  EXPECT_EQ(Identical(With("4d22", "4e22"), With("4d22", "4d23")), "");
  EXPECT_NE(Identical(With("4d22", "4e22"), With("1=02", "1=01")), "");
  EXPECT_EQ(Identical(With(), With("4d22", "4d23"), "# Why.\nvaries * cudaPointer*:1+8"), "");
  EXPECT_NE(Identical(With(), With("1=02", "1=01"), "# Why.\nvaries * cudaPointer*:1+8"), "");
  EXPECT_EQ(Identical(With(), With("101", "1"), "# Why.\nvaries * cudaSetDevice:status"), "");
  const char* const listed = "# Free memory.\nvaries * cudaMemGetInfo:1";
  EXPECT_EQ(Identical(With(), With("1=10", "1=11"), listed), "");
  EXPECT_NE(Identical(With(), With("2=20", "2=21"), listed), "");
}

TEST(StatusesTest, RecordingIsCompact) {
  EXPECT_TRUE(MakeRecording(With()).ends_with(
      "\nSuite.Test cublasGetError cublasSaxpy:? cublasScopy cublasSscal_v2:0,7*2,1 cudaMemGetInfo "
      "cudaPointerGetAttributes cudaSetDevice:101\n"));
}

TEST(StatusesTest, EveryChangeOfAStatusOrOfTheTestsFails) {
  EXPECT_EQ(Statuses(With("#aa", "#ab")), "");
  EXPECT_EQ(Statuses(With("v2 7", "v2 0")),
            "Suite.Test: cublasSscal_v2 gives 0,7,1, and the recording has 0,7*2,1;");
  EXPECT_NE(Statuses(With("cudaMalloc 0", "cudaMalloc 2")), "");
  EXPECT_NE(Statuses(With("1 cudaMemGetInfo 0 1=10 2=20\n", "")), "");
  EXPECT_EQ(Statuses(With("Test", "New")),
            "Suite.New has no recording;Suite.Test has a recording, but has not run;");
}

TEST(StatusesTest, ExceptionMustHaveAReasonAndBeNeeded) {
  const char* const listed = "# A reason.\ncpu Suite.* cuda@(Get|Set)Device";
  EXPECT_EQ(Statuses(With("101", "1"), listed), "");
  EXPECT_NE(Statuses(With("101", "1"), "cpu Suite.* cudaSetDevice"), "");
  EXPECT_EQ(Statuses(With(), listed),
            "this exception is not needed: cpu Suite.* cuda@(Get|Set)Device;");
}

TEST(StatusesTest, OnlyTheCpuBackendMaySkipAndOnlyARecordedTest) {
  const Transcript skipped = ParseTranscript("1 = Suite.Test\n1 Skip 0\n");
  EXPECT_EQ(Statuses(skipped), "");
  EXPECT_NE(Problems(CheckStatuses(MakeRecording(With()), skipped, nullptr)), "");
  Exceptions none("");
  EXPECT_EQ(Problems(CheckStatuses("", skipped, &none)), "Suite.Test has no recording;");
  EXPECT_EQ(Problems(CheckCoverage({"cublasScopy"}, MakeRecording(With()), skipped, none)), "");
}

TEST(CoverageTest, FunctionMustSucceedHereOrOnTheGpu) {
  EXPECT_EQ(Coverage("cublasSscal_v2"), "");
  EXPECT_EQ(Coverage("cublasScopy"), "");
  EXPECT_EQ(Coverage("cublasSaxpy"), "cublasSaxpy has no case in which it succeeds;");
  EXPECT_NE(Coverage("cudaFree"), "");
  EXPECT_NE(Coverage("cudaSetDevice", "Suite.Test cudaSetDevice:101"), "");
  EXPECT_EQ(Coverage("cudaSetDevice", "Suite.Test cudaSetDevice:0,101"), "");
  EXPECT_NE(Coverage("cudaSetDevice", "Suite.Gone cudaSetDevice"), "");
  EXPECT_EQ(Coverage("cudaFree", "", "# A reason.\nuncalled * cudaFree"), "");
  EXPECT_NE(Coverage("cudaMalloc", "", "# A reason.\nuncalled * cudaMalloc"), "");
}

}  // namespace
}  // namespace gpuwire::transcripts
