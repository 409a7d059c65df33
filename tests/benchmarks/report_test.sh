#!/usr/bin/env bash
# Holds the benchmark's table and chart to made-up results.
set -euo pipefail
SCRIPTS="$(dirname "${BASH_SOURCE[0]}")/../../scripts"

report() {
  LC_ALL=C awk -f "$SCRIPTS/benchmark_results.awk" -f "$SCRIPTS/benchmark_$1.awk" <<'END'
judged
figure readback native 100
figure readback native 9
figure readback native 20
figure readback cpp/grpc 50
figure readback cpp/shm 23.1
figure readback java/grpc 60
figure readback java/grpc 80
figure readback java/shm 26.1
figure large cpp/grpc 3
figure pinned_up native 50
figure pinned_up cpp/grpc 5.9
figure pinned_up cpp/shm 48
figure pinned_up java/grpc 7
failed pinned java/grpc other bytes
refused pinned java/shm no shared memory
figure idle cpp/grpc 1
END
}

diff <(report table | tail -n +5) - <<'END'
| 64×64 sgemm and a 4-byte read-back, µs | C++ | 20.0 (9.00–100) | 50.0, 2.50× | ≤ 2.5×: met | 23.1, 1.155× | ≤ 1.15×: **missed** |
| 64×64 sgemm and a 4-byte read-back, µs | Java | 20.0 (9.00–100) | 70.0 (60.0–80.0), 3.50× | ≤ 4×: met | 26.1, 1.305× | ≤ 1.3×: **missed** |
| 4096×4096 sgemm, ms | C++ |  | 3.00 | ≤ 1.01× |  |  |
| 256 MiB pinned upload, GB/s | C++ | 50.0 | 5.90, 0.118× | ≥ 6: **missed** | 48.0, 0.960× | ≥ 0.95×: met |
| 256 MiB pinned upload, GB/s | Java | 50.0 | failed | ≥ 6 | cannot run | ≥ 0.95× |
| 256 MiB pinned download, GB/s | Java |  | failed | ≥ 6 | cannot run | ≥ 0.95× |
| an idle session, % of a core | C++ |  | 1.00 | < 1: **missed** |  |  |

- Java, gRPC, failed: other bytes
- Java, same host, cannot run: no shared memory
END

# Only the ten cells with a figure get a bar.
[ "$(report chart | grep -c '^<rect x=')" = 10 ]
