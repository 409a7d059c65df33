# The benchmark's rows and targets, and the reading of its results, for the table and the chart.
# A line of the results is one of:
#   figure ROW COLUMN NUMBER
#   failed|refused ROW COLUMN REASON    where ROW "pinned" stands for pinned_up and pinned_down
#   about TEXT
#   detail ROW COLUMN TEXT              for a person; not shown
#   judged                              the sizes are those that the targets are for

# A target is a comparison and a number, with x if that is a multiple of the native figure.
function define(row, text, units, grpc, shm, java_grpc, java_shm) {
  rows[++row_count] = row
  title[row] = text
  unit[row] = units
  target[row, "cpp/grpc"] = grpc
  target[row, "cpp/shm"] = shm
  target[row, "java/grpc"] = java_grpc ? java_grpc : grpc
  target[row, "java/shm"] = java_shm ? java_shm : shm
}

BEGIN {
  define("queued", "queued 64×64 sgemm", "µs a call", "<= 1.05 x", "<= 1.0 x")
  define("distinct", "queued 64×64 sgemm, another alpha in every call", "µs a call", "<= 1.05 x", "<= 1.0 x")
  define("launches", "10,000 small queued launches", "ms", "<= 1.25 x", "<= 1.25 x")
  define("readback", "64×64 sgemm and a 4-byte read-back", "µs", "<= 2.5 x", "<= 1.15 x", "<= 4 x", "<= 1.3 x")
  define("large", "4096×4096 sgemm", "ms", "<= 1.01 x", "<= 1.01 x")
  define("request", "a request of 12 convolutions", "ms", "<= 1.3 x", "<= 1.05 x")
  define("pageable_up", "256 MiB pageable upload", "GB/s", ">= 6", ">= 1.5 x")
  define("pageable_down", "256 MiB pageable download", "GB/s", ">= 6", ">= 1.5 x")
  define("pinned_up", "256 MiB pinned upload", "GB/s", ">= 6", ">= 0.95 x")
  define("pinned_down", "256 MiB pinned download", "GB/s", ">= 6", ">= 0.95 x")
  define("connect", "to the first cudaMalloc", "ms", "<= 50", "<= 50")
  define("delay", "the request with a 2 ms round trip", "round trips more", "<= 3")
  define("sessions_1", "1 session", "thousand calls a second")
  define("sessions_4", "4 sessions", "thousand calls a second")
  define("sessions_16", "16 sessions", "thousand calls a second")
  define("idle", "an idle session", "% of a core", "< 1", "< 1")
  define("memory", "the gateway's peak memory", "MiB a busy session", "< 64", "< 64")
  split("queued readback request pageable_up pageable_down", again, " ")
  for (i = 1; i in again; i++) define("tls_" again[i], "with TLS: " title[again[i]], unit[again[i]])
  column_count = split("native cpp/grpc cpp/shm java/grpc java/shm", columns, " ")
  split("native|C++, gRPC|C++, same host|Java, gRPC|Java, same host", column_names, "|")
  for (i = 1; i <= column_count; i++) column_name[columns[i]] = column_names[i]
}

function after_words(words,    text) {
  text = $0
  while (words-- > 0) sub(/^[^ ]* */, "", text)
  sub(/ +$/, "", text)
  return text
}

$1 == "judged" { judged = 1 }
$1 == "about" { about[++about_count] = after_words(1) }

$1 == "figure" {
  for (i = ++count[$2, $3]; i > 1 && sorted[$2, $3, i - 1] > $4 + 0; i--) sorted[$2, $3, i] = sorted[$2, $3, i - 1]
  sorted[$2, $3, i] = $4 + 0
  present[$2, $3] = 1
}

$1 == "failed" || $1 == "refused" {
  word = $1 == "failed" ? "failed" : "cannot run"
  for (i = 1; i <= row_count; i++) {
    if (rows[i] != $2 && index(rows[i], $2 "_") != 1) continue
    trouble[rows[i], $3] = word
    present[rows[i], $3] = 1
  }
  note = column_name[$3] ", " word ": " after_words(3)
  if (!(note in noted)) notes[noted[note] = ++note_count] = note
}

# One failed turn takes all of a cell's figures away.
function measured(row, column) { return (row, column) in present && !((row, column) in trouble) }

function lowest(row, column) { return sorted[row, column, 1] }
function highest(row, column) { return sorted[row, column, count[row, column]] }

function median(row, column,    n) {
  n = count[row, column]
  return (sorted[row, column, int((n + 1) / 2)] + sorted[row, column, int(n / 2) + 1]) / 2
}

function digits(value,    size) {
  size = value < 0 ? -value : value
  return sprintf(size >= 100 ? "%.0f" : size >= 10 ? "%.1f" : size >= 1 ? "%.2f" : "%.3f", value)
}

function ratio(row, column,    value) {
  if (column == "native" || !measured(row, "native")) return ""
  value = median(row, column) / median(row, "native")
  return sprintf(value < 2 ? ", %.3f×" : ", %.2f×", value)
}

# The target in the row's own unit, or "" if this run cannot be held to one.
function bound(row, column,    parts) {
  if (!judged || split(target[row, column], parts, " ") == 0) return ""
  if (parts[3] != "x") return parts[2] + 0
  return measured(row, "native") ? parts[2] * median(row, "native") : ""
}

function verdict(row, column,    limit, value, goal) {
  limit = bound(row, column)
  if (limit == "" || !measured(row, column)) return ""
  value = median(row, column)
  goal = target[row, column]
  return (goal ~ /^<=/ ? value <= limit : goal ~ /^>=/ ? value >= limit : value < limit) ? "met" : "missed"
}
