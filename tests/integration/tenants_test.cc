// Who gets in, and that tenants stay apart.

#include <atomic>
#include <csignal>

#include "tests/support/tenant_fixture.h"

namespace gpuwire::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class TenantsTest : public TenantTest {
 protected:
  TenantsTest() { Start(red_ + blue_ + boss_); }

  struct Result {
    int code;
    std::string text;
  };

  Result Command(const std::string& tenant, std::vector<std::string> words) const {
    words.push_back("--token_file=" + site_.TokenFile(tenant));
    Process command("bin/gpuwire", words, {"GPUWIRE_SERVER=" + server_->address()});
    const int code = command.Wait();
    return {code, command.output() + command.errors()};
  }

  const std::string red_ = site_.Tenant("red");
  const std::string blue_ = site_.Tenant("blue");
  const std::string boss_ = site_.Tenant("boss", "admin: true");
};

TEST_F(TenantsTest, ATokenGetsInAndIsNeverLogged) {
  const std::string token = site_.Token("red");
  Options options = {.server = server_->address()};
  EXPECT_THAT(RefusalOf(options), HasSubstr("refused: it needs a tenant's token"));
  for (const std::string& wrong : {token + "0", token.substr(1), Lines(red_)[2].substr(15, 64)}) {
    options.token = wrong;
    EXPECT_THAT(RefusalOf(options), AllOf(HasSubstr("no tenant has this"), Not(HasSubstr(wrong))));
  }
  options.token = token + " " + token;
  EXPECT_THAT(RefusalOf(options), AllOf(HasSubstr("one token"), Not(HasSubstr(token))));
  options.token = token + "\n";
  EXPECT_EQ(RefusalOf(options), "");
  options.token_file = site_.Write("windows", "\xEF\xBB\xBF" + token + "\r\n");
  EXPECT_THAT(RefusalOf(options), HasSubstr("keep one"));
  options.token = "";
  options.transport = "grpc";
  EXPECT_EQ(RefusalOf(options), "");

  Reload(red_ + "tenant { name: 'x' token_sha256: " + token + " }");
  EXPECT_THAT(server_->log(), AllOf(HasSubstr("line 6"), Not(HasSubstr(token.substr(20, 20)))));
}

TEST_F(TenantsTest, AnothersAddressesHandlesAndExportsAreOfNoUse) {
  const SessionScope red(Open(As("red")));
  const Scaler scaler;
  cudaIpcMemHandle_t memory = {};
  ASSERT_OK(cudaIpcGetMemHandle(&memory, scaler.x));
  cudaEvent_t event = nullptr;
  cudaIpcEventHandle_t signal = {};
  ASSERT_OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  ASSERT_OK(cudaIpcGetEventHandle(&signal, event));
  Reload(blue_ + red_);
  for (const std::string tenant : {"blue", "red"}) {
    const SessionScope other(Open(As(tenant)));
    float value = 0;
    EXPECT_EQ(cudaMemcpy(&value, scaler.x, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
    EXPECT_EQ(cudaMemset(scaler.x, 0, 4), cudaErrorInvalidValue);
    EXPECT_EQ(cudaFree(scaler.x), cudaErrorInvalidValue);
    EXPECT_EQ(scaler.Scale(5), CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT_EQ(cudaStreamDestroy(scaler.stream), cudaErrorInvalidResourceHandle);

    const cudaError_t expected = tenant == "red" ? cudaSuccess : cudaErrorInvalidValue;
    void* opened = nullptr;
    EXPECT_EQ(cudaIpcOpenMemHandle(&opened, memory, cudaIpcMemLazyEnablePeerAccess), expected);
    EXPECT_EQ(cudaIpcOpenEventHandle(&event, signal), expected);
  }
  EXPECT_EQ(scaler.Read(), 1);
}

TEST_F(TenantsTest, ABadFileChangesNothingAndAGoodOneEndsWhatItNoLongerAllows) {
  const Session red = Open(As("red"));
  const Session blue = Open(As("blue"));
  const std::string green = site_.Tenant("green");
  Reload(green + "tenant { nmae: 'x' }");
  EXPECT_THAT(server_->log(), ContainsRegex("not reloaded.*line 6: .*nmae"));
  Reload("");
  EXPECT_THAT(RefusalOf(As("green")), HasSubstr("no tenant has this"));
  EXPECT_EQ(RefusalOf(As("blue")), "");

  server_->process().Signal(SIGHUP);
  server_->AwaitLog("taken out of the tenants file", [&] { site_.Tenants(red_ + green); });
  EXPECT_EQ(RefusalOf(As("green")), "");
  EXPECT_THAT(RefusalOf(As("blue")), HasSubstr("no tenant has this"));
  {
    const SessionScope scope(blue);
    EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorDevicesUnavailable);
    EXPECT_THAT(LastErrorDetail(), HasSubstr("taken out of the tenants file"));
  }
  const SessionScope scope(red);
  EXPECT_EQ(Scaler().Read(), 1);
}

TEST_F(TenantsTest, OnlyAnAdminSeesAndEndsASessionThatIsStuck) {
  const SessionScope scope(Open(As("red")));
  const Scaler scaler;
  const Gate gate(*server_);
  EXPECT_OK(scaler.Scale(gate.block_call()));
  const pid_t worker = gate.AwaitVisitor().worker;

  const std::vector<std::string> rows = Lines(Command("boss", {"sessions"}).text);
  ASSERT_EQ(rows.size(), 2);
  EXPECT_THAT(rows[1], ContainsRegex("^[0-9]+ +red .* " + std::to_string(worker) + " .*C\\+\\+"));
  const std::string number = rows[1].substr(0, rows[1].find(' '));
  EXPECT_THAT(Command("red", {"status"}).text, HasSubstr("sessions  1"));
  EXPECT_THAT(Command("blue", {"status"}).text, HasSubstr("sessions  0"));
  EXPECT_THAT(Command("blue", {"sessions"}).text, HasSubstr("tenant blue is no admin"));
  EXPECT_EQ(Command("blue", {"kill", number}).code, 1);
  EXPECT_TRUE(IsRunning(worker));

  EXPECT_EQ(Command("boss", {"kill", number}).code, 0);
  EXPECT_FALSE(IsRunning(worker));
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorDevicesUnavailable);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("an admin ended it: boss"));
  EXPECT_THAT(Command("boss", {"kill", "999"}).text, HasSubstr("no session 999"));
}

size_t FreeMemory() {
  size_t free = 0;
  size_t total = 0;
  EXPECT_OK(cudaMemGetInfo(&free, &total));
  return free;
}

// On a GPU, a kernel follows a wild pointer. The CPU backend would refuse it.
void Fault(const Options& options) {
  const SessionScope scope{Session(options)};
  Scaler scaler;
  Allocate(64 * kMiB);
  if (OnGpu()) scaler.x = reinterpret_cast<float*>(uintptr_t{0x7000});
  scaler.Scale(OnGpu() ? 2 : faults::kPoison);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

// Counts the exact products.
int Multiply(float factor, const std::atomic<int>& faults_left) {
  constexpr int kSide = 64;
  constexpr int kCount = kSide * kSide;
  const Scaler scaler;
  float* const a = Allocate<float>(kCount);
  float* const c = Allocate<float>(kCount);
  int products = 0;
  for (; products == 0 || faults_left > 0; ++products) {
    const float value = factor + static_cast<float>(products % 7);
    const float one = 1;
    const float zero = 0;
    std::vector<float> host(kCount, value);
    EXPECT_OK(cublasSetVectorAsync(kCount, sizeof value, host.data(), 1, a, 1, scaler.stream));
    EXPECT_OK(cublasSgemm(scaler.handle, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &one, a,
                          kSide, a, kSide, &zero, c, kSide));
    EXPECT_OK(cudaStreamSynchronize(scaler.stream));
    EXPECT_OK(cudaMemcpy(host.data(), c, kCount * sizeof value, cudaMemcpyDeviceToHost));
    if (host != std::vector<float>(kCount, kSide * value * value)) return -1;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return products;
}

TEST_F(TenantTest, OneFaultsFiftyTimesWhileThreeComputeAndAllMemoryComesBack) {
  const std::vector<std::string> names = {"one", "two", "three", "wild"};
  std::string tenants;
  for (const std::string& name : names) tenants += site_.Tenant(name);
  Start(tenants, {"--warm_workers=0"});
  const SessionScope observer(Open(As("one")));
  const size_t before = FreeMemory();

  std::atomic<int> faults_left = 50;
  std::atomic<int> products = 0;
  InParallel(3 + 2, [&](int thread) {
    if (thread < 3) {
      const SessionScope scope(Open(As(names[thread])));
      const int count = Multiply(static_cast<float>(thread), faults_left);
      EXPECT_GT(count, 0) << names[thread];
      products += count;
    }
    for (int i = 0; thread >= 3 && i < 25; ++i, --faults_left) Fault(As("wild"));
  });
  EXPECT_EQ(server_->CountInLog("the device has faulted"), 50);
  EXPECT_TRUE(Eventually([&] { return server_->Workers().size() == 1; }));
  EXPECT_TRUE(Eventually([&] { return FreeMemory() >= before; }));
  RecordProperty("products", products);
  RecordProperty("free_before", std::to_string(before));
  RecordProperty("free_after", std::to_string(FreeMemory()));
}

}  // namespace
}  // namespace gpuwire::test
