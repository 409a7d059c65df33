#include "tests/support/client_fixture.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

namespace gpuwire::test {

Bytes Pattern(size_t size, uint64_t seed) {
  Bytes bytes(size);
  char* const data = bytes.data();
  for (size_t offset = 0; offset < size; offset += sizeof seed) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    const uint64_t word = seed ^ (seed >> 32);
    std::memcpy(data + offset, &word, std::min(sizeof word, size - offset));
  }
  return bytes;
}

void Upload(void* device, const Bytes& bytes, cudaStream_t stream) {
  EXPECT_OK(cudaMemcpyAsync(device, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, stream));
  EXPECT_OK(cudaStreamSynchronize(stream));
}

Bytes Download(const void* device, size_t size, cudaStream_t stream) {
  Bytes bytes(size);
  EXPECT_OK(cudaMemcpyAsync(bytes.data(), device, size, cudaMemcpyDeviceToHost, stream));
  EXPECT_OK(cudaStreamSynchronize(stream));
  return bytes;
}

testing::AssertionResult RoundTrips(void* device, size_t size, cudaStream_t stream) {
  static std::atomic<uint64_t> seed = 0;
  const Bytes sent = Pattern(size, ++seed);
  Upload(device, sent, stream);
  const Bytes received = Download(device, size, stream);
  if (sent == received) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "of " << size << " bytes, the first wrong one is at "
                                     << std::ranges::mismatch(sent, received).in1 - sent.begin();
}

cudaStream_t NewStream() {
  cudaStream_t stream = nullptr;
  EXPECT_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

Scaler::Scaler() {
  const std::vector<float> ones(kLength, 1);
  EXPECT_OK(cublasCreate(&handle));
  EXPECT_OK(cublasSetStream(handle, stream));
  EXPECT_OK(cublasSetVectorAsync(kLength, sizeof(float), ones.data(), 1, x, 1, stream));
  // Not by one, which cuBLAS may skip: a kernel that is loaded later would wait for held streams.
  EXPECT_OK(Scale(2));
  EXPECT_OK(Scale(0.5));
  EXPECT_EQ(Read(), 1);
}

float Scaler::Read() const {
  float value = 0;
  std::memcpy(&value, Download(x, sizeof value, stream).data(), sizeof value);
  return value;
}

TestThread::TestThread() : thread_(&TestThread::Serve, this, Session::Current()) {}

TestThread::~TestThread() {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.emplace();
  }
  changed_.notify_one();
  thread_.join();
}

std::future<int> TestThread::Start(std::function<int()> task) {
  const std::scoped_lock lock(mutex_);
  changed_.notify_one();
  return tasks_.emplace(std::move(task)).get_future();
}

void TestThread::Serve(const Session& session) {
  const SessionScope scope(session);
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !tasks_.empty(); });
    std::packaged_task<int()> task = std::move(tasks_.front());
    tasks_.pop();
    lock.unlock();
    if (!task.valid()) return;
    task();
  }
}

bool IsBlocked(const std::future<int>& task) {
  return task.wait_for(std::chrono::milliseconds(200)) == std::future_status::timeout;
}

void InParallel(int count, const std::function<void(int)>& body) {
  const Session session = Session::Current();
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      const SessionScope scope(session);
      body(i);
    });
  }
}

uint64_t CountWaits(const std::function<void()>& body) {
  const uint64_t before = Session::Current().statistics().waits;
  body();
  return Session::Current().statistics().waits - before;
}

ClientTest::ClientTest(std::vector<std::string> flags) : server_(std::move(flags)) {
  if (!session_.Connect()) Abandon(LastErrorDetail() + "\n" + server_.log());
  cudaGetLastError();  // An earlier test on this thread may have left one.
}

Session ClientTest::NewSession(const char* calls) const {
  return Session({.server = server_.address(), .calls = calls});
}

Gate::Visitor ClientTest::InspectWorker(const Scaler& scaler) {
  const Gate gate(server_);
  gate.Release();
  EXPECT_OK(scaler.Scale(gate.block_call()));
  return gate.AwaitVisitor();
}

std::future<int> ClientTest::StartCall(TestThread& thread, std::function<int()> task) {
  const uint64_t before = session_.statistics().calls;
  std::future<int> result = thread.Start(std::move(task));
  EXPECT_TRUE(Eventually([&] { return session_.statistics().calls > before; }));
  return result;
}

}  // namespace gpuwire::test
