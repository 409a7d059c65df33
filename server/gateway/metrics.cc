#include "server/gateway/metrics.h"

#include <exception>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "prometheus/collectable.h"
#include "prometheus/exposer.h"
#include "prometheus/metric_family.h"
#include "proto/wire/protocol.h"
#include "server/log.h"

namespace gpuwire::gateway {
namespace {

using absl::StrCat;
using prometheus::ClientMetric;
using prometheus::MetricFamily;
using prometheus::MetricType;
using Labels = std::vector<ClientMetric::Label>;
using enum MeterPage::Counter;

// One scrape's metrics.
class Sheet {
 public:
  void Gauge(const char* name, const char* help, Labels labels, double value) {
    Add(name, help, MetricType::Gauge, std::move(labels)).gauge.value = value;
  }

  void Counter(const char* name, const char* help, Labels labels, double value) {
    Add(name, help, MetricType::Counter, std::move(labels)).counter.value = value;
  }

  void Histogram(const char* name, const char* help, Labels labels, const double* buckets,
                 double nanoseconds) {
    ClientMetric::Histogram& histogram =
        Add(name, help, MetricType::Histogram, std::move(labels)).histogram;
    histogram.sample_sum = nanoseconds / 1e9;
    for (size_t i = 0; i < MeterPage::kBuckets; ++i) {
      histogram.sample_count += static_cast<uint64_t>(buckets[i]);
      histogram.bucket.push_back(
          {histogram.sample_count, i < kBucketEnds.size()
                                       ? static_cast<double>(kBucketEnds[i]) / 1e9
                                       : std::numeric_limits<double>::infinity()});
    }
  }

  std::vector<MetricFamily> families;

 private:
  ClientMetric& Add(const char* name, const char* help, MetricType type, Labels labels) {
    const auto [place, fresh] = places_.try_emplace(name, families.size());
    if (fresh) families.push_back({name, help, type, {}});
    ClientMetric& metric = families[place->second].metric.emplace_back();
    metric.label = std::move(labels);
    return metric;
  }

  std::map<std::string, size_t> places_;
};

void AddSessions(Sheet& sheet, const ClientMetric::Label& tenant, const Usage& usage) {
  sheet.Gauge("gpuwire_sessions", "Open sessions.", {tenant}, usage.open);
  sheet.Counter("gpuwire_sessions_opened_total", "Sessions that were given a worker.", {tenant},
                usage.opened);
  sheet.Counter("gpuwire_sessions_lost_total", "Sessions that ended without being closed.",
                {tenant}, usage.lost);
  sheet.Counter("gpuwire_sessions_refused_total",
                "Sessions refused for a limit, a full GPU or a drain.", {tenant}, usage.refused);
  sheet.Gauge("gpuwire_device_memory_bytes", "Device memory in use.", {tenant},
              usage.device_memory);
  sheet.Gauge("gpuwire_pinned_memory_bytes", "Pinned host memory in use.", {tenant},
              usage.pinned_memory);
}

void AddCalls(Sheet& sheet, const ClientMetric::Label& tenant, const Counters& counters) {
  for (size_t i = 0; i < MeteredLibraries().size(); ++i) {
    const Labels labels = {tenant, {"library", MeteredLibraries()[i]->name}};
    sheet.Counter("gpuwire_calls_total", "Calls that reached a worker.", labels,
                  counters[kCalls + i]);
    sheet.Counter("gpuwire_waits_total", "Calls whose callers waited for the reply.", labels,
                  counters[kWaits + i]);
    sheet.Counter("gpuwire_errors_total", "Waiting calls that failed.", labels,
                  counters[kErrors + i]);
    sheet.Counter("gpuwire_deferred_errors_total", "Calls that failed after they had returned.",
                  labels, counters[kDeferredErrors + i]);
  }
  for (const auto& [direction, counter] :
       {std::pair("to_device", kUploadedBytes), {"to_host", kDownloadedBytes}}) {
    sheet.Counter("gpuwire_copied_bytes_total", "Bytes of copies between host and device.",
                  {tenant, {"direction", direction}}, counters[counter]);
  }
  sheet.Histogram("gpuwire_queue_seconds", "From a waiting call's arrival until it starts.",
                  {tenant}, &counters[kQueueTimes], counters[kQueueNanoseconds]);
  sheet.Histogram("gpuwire_run_seconds", "From a waiting call's start until its reply.", {tenant},
                  &counters[kRunTimes], counters[kRunNanoseconds]);
}

class Collector : public prometheus::Collectable {
 public:
  Collector(const Sessions& sessions, const Tenants& tenants)
      : sessions_(sessions), tenants_(tenants) {}

  std::vector<MetricFamily> Collect() const override {
    Sheet sheet;
    sheet.Gauge("gpuwire_info", "Always 1.",
                {{"release", wire::kRelease}, {"backend", sessions_.options().backend}}, 1);
    sheet.Gauge("gpuwire_draining", "1 once the server opens no new session.", {},
                sessions_.draining());
    sheet.Counter("gpuwire_workers_started_total", "Worker processes started, warm ones included.",
                  {}, sessions_.workers_started());
    sheet.Counter("gpuwire_worker_deaths_total", "Workers that crashed or were killed by others.",
                  {}, WorkerProcess::deaths());
    sheet.Counter("gpuwire_unauthenticated_total", "RPCs refused for their token or certificate.",
                  {}, tenants_.strangers());
    std::map<std::string, Usage> usages = sessions_.Usages();
    for (const std::shared_ptr<const Tenant>& tenant : tenants_.All()) {
      usages.try_emplace(tenant->name);
      const uint64_t limit = tenant->limits[Resource::kDeviceMemory];
      if (limit == kNoLimit) continue;
      sheet.Gauge("gpuwire_device_memory_limit_bytes", "The tenant's limit, if it has one.",
                  {{"tenant", tenant->name}}, limit);
    }
    for (const auto& [name, usage] : usages) {
      AddSessions(sheet, {"tenant", name}, usage);
      AddCalls(sheet, {"tenant", name}, usage.counters);
    }
    return std::move(sheet.families);
  }

 private:
  const Sessions& sessions_;
  const Tenants& tenants_;
};

struct Exporter {
  std::shared_ptr<Collector> collector;
  std::unique_ptr<prometheus::Exposer> exposer;  // Ends first.
};

}  // namespace

absl::StatusOr<std::shared_ptr<void>> ServeMetrics(const std::string& address,
                                                   const Sessions& sessions,
                                                   const Tenants& tenants) {
  auto exporter = std::make_shared<Exporter>();
  exporter->collector = std::make_shared<Collector>(sessions, tenants);
  try {
    exporter->exposer = std::make_unique<prometheus::Exposer>(std::vector<std::string>{
        "listening_ports", address, "num_threads", "4", "request_timeout_ms", "3000"});
  } catch (const std::exception&) {
    return absl::UnavailableError(StrCat("--metrics_listen: cannot listen on ", address,
                                         "; is the port in use, or the host not this machine?"));
  }
  exporter->exposer->RegisterCollectable(exporter->collector);
  LogInfo(StrCat("metrics are at http://", address.substr(0, address.rfind(':')), ":",
                 exporter->exposer->GetListeningPorts().front(), "/metrics"));
  return exporter;
}

}  // namespace gpuwire::gateway
