#include "tests/conformance/blas_cases.h"

#include <algorithm>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>

namespace gpuwire::conformance {
namespace {

struct Sizes {
  int m, n, k, kl, ku, incx, incy, count;
};

// The two pointer modes take turns.
constexpr Sizes kSizes[] = {{7, 5, 3, 2, 1, 1, 1, 3},    {9, 18, 6, 1, 3, -2, 3, 2},
                            {35, 9, 40, 4, 0, 2, -3, 1}, {1, 1, 1, 0, 0, -1, -1, 2},
                            {0, 3, 2, 1, 1, 1, 1, 2},    {3, 0, 2, 1, 1, 1, 1, 2},
                            {3, 2, 0, 0, 0, 1, 1, 2},    {3, 2, 2, 1, 1, 1, 1, 0}};

// Repeats the calls for each value of a mode, if their routine takes it.
template <typename Mode>
void Vary(std::vector<Call>& calls, std::string_view argument, Mode Call::* mode,
          std::initializer_list<Mode> values) {
  if (!calls[0].routine->Takes(argument)) return;
  for (Call call : std::exchange(calls, {})) {
    for (const Mode value : values) {
      call.*mode = value;
      calls.push_back(call);
    }
  }
}

std::vector<Call> AllModes(const Call& start) {
  std::vector<Call> calls = {start};
  Vary(calls, "side", &Call::side, {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT});
  Vary(calls, "uplo", &Call::uplo, {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER});
  Vary(calls, "diag", &Call::diag, {CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT});
  // With integers, cuBLAS transposes B only at some sizes.
  if (start.form.type != 'I') {
    Vary(calls, "transb", &Call::transb, {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C});
  }
  if (start.routine->name.starts_with("gemv") && !start.form.ex()) {
    Vary(calls, "trans", &Call::trans, {CUBLAS_OP_N, CUBLAS_OP_CONJG, CUBLAS_OP_T, CUBLAS_OP_C});
  } else {
    Vary(calls, "trans", &Call::trans, {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C});
  }
  return calls;
}

// How many of kSizes meet every combination of modes. The rest meet one each.
size_t SizesForEveryMode(const Call& call) {
  if (call.form.wide) return 0;
  if (!call.form.ex()) return 2;
  return call.routine->Takes("count") && call.form.name() != "HSS" ? 0 : 1;
}

// Whether cuBLAS has a kernel for k = 0.
bool TakesEmptySum(const Call& call) {
  return !call.routine->name.ends_with("rk3mEx") && !(call.form.ex() && call.routine->tables());
}

std::string Describe(const Call& call) {
  std::ostringstream text;
  text << call.routine->name << ": side " << call.side << ", uplo " << call.uplo << ", trans "
       << call.trans << " and " << call.transb << ", diag " << call.diag << ", m " << call.m
       << ", n " << call.n << ", k " << call.k;
  return text.str();
}

// A bad value for one argument.
struct Fault {
  const char* argument;
  void (*apply)(Call&);
};

// They change a call of the first size, in the first of each mode.
constexpr Fault kFaults[] = {
    {"side", [](Call& call) { call.side = Unknown<cublasSideMode_t>(); }},
    {"uplo", [](Call& call) { call.uplo = Unknown<cublasFillMode_t>(); }},
    {"trans", [](Call& call) { call.trans = Unknown<cublasOperation_t>(); }},
    {"transb", [](Call& call) { call.transb = CUBLAS_OP_CONJG; }},
    {"diag", [](Call& call) { call.diag = Unknown<cublasDiagType_t>(); }},
    {"m", [](Call& call) { call.m = -1; }},
    {"n", [](Call& call) { call.n = -1; }},
    {"k", [](Call& call) { call.k = -1; }},
    {"kl", [](Call& call) { call.kl = -1; }},
    {"ku", [](Call& call) { call.ku = -1; }},
    {"count", [](Call& call) { call.count = -1; }},
    {"lda", [](Call& call) { call.lda = 3; }},
    {"ldb", [](Call& call) { call.ldb = 2; }},
    {"ldc", [](Call& call) { call.ldc = 4; }},
    {"incx", [](Call& call) { call.incx = 0; }},
    {"incy", [](Call& call) { call.incy = 0; }},
    {"handle", [](Call& call) { call.handle = nullptr; }},
};

// Nothing where cuBLAS has no defined behaviour.
std::optional<cublasStatus_t> Verdict(const Routine& routine, std::string_view argument) {
  if (routine.name.starts_with("gemv")) {
    if (argument == "trans" || argument == "incy" || argument == "handle") return std::nullopt;
    if (argument == "count") return CUBLAS_STATUS_EXECUTION_FAILED;
    if (argument != "lda") return CUBLAS_STATUS_SUCCESS;
  }
  if (argument == "count" && routine.Takes("algo")) return std::nullopt;
  if (argument == "handle") return CUBLAS_STATUS_NOT_INITIALIZED;
  const bool level1 = !routine.Takes("a");
  const bool tolerated = level1 || (routine.name == "dgmm" && argument == "incx");
  return tolerated ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

}  // namespace

bool Routine::Takes(std::string_view argument) const {
  return arguments.find(" " + std::string(argument) + ",") != std::string_view::npos;
}

bool Routine::Has(BlasForm form) const {
  if (form.ex()) return types == "EX" || types.find(form.name()) != std::string_view::npos;
  return types == "FORM" || types == (form.complex() ? "COMPLEX" : "REAL") || types == form.name();
}

Layout::Storage Routine::storage() const {
  if (!Takes("lda")) return Layout::kPacked;
  return name[1] == 'b' ? Layout::kBand : Layout::kFull;
}

void CaseTest::ForEachCase(std::initializer_list<Routine> routines,
                           const std::function<void(Call&)>& check) {
  for (const Routine& routine : routines) {
    if (!routine.Has(GetParam())) continue;
    Call start;
    start.routine = &routine;
    start.form = GetParam();
    start.handle = handle();
    start.in = start.form.in().data;
    start.out = start.form.out().data;
    start.exec = start.form.scalar().data;
    start.compute = start.form.compute();
    const std::vector<Call> modes = AllModes(start);
    for (size_t i = 0; i < std::size(kSizes); ++i) {
      SetPointerMode(i % 2 == 0 ? CUBLAS_POINTER_MODE_HOST : CUBLAS_POINTER_MODE_DEVICE);
      for (size_t j = 0; j < modes.size(); ++j) {
        const bool every_mode = i < SizesForEveryMode(start);
        if (!every_mode && j != (i == 0 ? 0 : modes.size() - 1)) continue;
        Call call = modes[j];
        // cuBLAS takes it with host scalars and unit increments, but not in every case.
        if (call.trans == CUBLAS_OP_CONJG && i != 0) continue;
        const auto [m, n, k, kl, ku, incx, incy, count] = kSizes[i];
        std::tie(call.m, call.n, call.k, call.kl, call.ku, call.incx, call.incy, call.count) =
            std::tie(m, n, k, kl, ku, incx, incy, count);
        for (int* size : {&call.m, &call.n, &call.k}) *size = start.form.Aligned(*size);
        if (k == 0 && !TakesEmptySum(call)) continue;
        placed_.clear();
        check(call);
        if (i < 2) OnCpuOnly([&] { ExpectOverrunsAreRefused(call); });
        if (i == 0 && j == 0) ExpectRefusals(call);
      }
    }
  }
}

Complex CaseTest::PlaceScalar(Address& address, bool real, const NumberType& type) {
  const Complex value = real ? type.RandomNumber().real() : type.RandomNumber();
  address = Scalar(value, type);
  return value;
}

Operand CaseTest::Place(Address& address, int64_t size, const NumberType& type) {
  Operand operand = MakeRandom(size, type);
  address = operand.data();
  placed_.emplace_back(&address, operand.type->size());
  return operand;
}

Stored CaseTest::Place(Address& address, int& leading, const Layout& layout) {
  leading = layout.leading;
  return {layout, Place(address, layout.Size())};
}

Stored CaseTest::Place(Address& address, int& leading, const Layout& layout, const Dense& matrix) {
  const Operand operand = Make(layout.Store(matrix, RandomElements(layout.Size())));
  address = operand.data();
  leading = layout.leading;
  placed_.emplace_back(&address, operand.type->size());
  return {layout, operand};
}

void CaseTest::PlaceTable(Address& address, std::vector<void*> members) {
  members.resize(std::max<size_t>(members.size(), 1));
  address = MakeTableOf(members);
  for (auto& [operand, size] : placed_) {
    if (operand == &address) size = sizeof(void*);
  }
}

void CaseTest::Expect(const Call& call, const Operand& output, const Elements& expected) {
  EXPECT_EQ(call.Run(), CUBLAS_STATUS_SUCCESS) << Describe(call);
  EXPECT_TRUE(Holds(output, expected)) << Describe(call);
}

void CaseTest::Expect(const Call& call, const Stored& output, const Dense& expected) {
  Expect(call, output.operand, output.layout.Store(expected, output.operand.initial));
}

void CaseTest::ExpectRefusals(const Call& good) {
  for (const Fault& fault : kFaults) {
    const std::optional<cublasStatus_t> verdict = Verdict(*good.routine, fault.argument);
    if (!good.routine->Takes(fault.argument) || !verdict) continue;
    Call bad = good;
    fault.apply(bad);
    EXPECT_OK(good.Run());
    EXPECT_EQ(bad.Run(), *verdict) << good.routine->name << " with a bad " << fault.argument;
  }
}

// Only a server on the CPU backend checks bounds. Each operand fills its allocation, so the call's
// success and this refusal together pin its size rule.
void CaseTest::ExpectOverrunsAreRefused(const Call& good) {
  for (const auto& [operand, size] : placed_) {
    const Address start = *operand;
    operand->value = static_cast<char*>(start.value) + size;
    EXPECT_EQ(good.Run(), CUBLAS_STATUS_INVALID_VALUE) << Describe(good) << " overruns an operand";
    *operand = start;
  }
}

}  // namespace gpuwire::conformance
