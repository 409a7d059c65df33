# Prints docs/coverage.md from these lines, sorted by NAME:
#   c NAME, java NAME CLASS    a client has the function
#   cpu NAME, cuda NAME        a backend exports it
#   calls NAME FUNCTION        the worker calls FUNCTION for it
#   internal NAME              hand-written code relies on it
#   family NAME OPERATION      it shares a row with the others of the operation
#   unsupported NAME REASON
# Fails if a function has a gap that is not declared. Only the CPU backend may lack some of cuDNN
# and of the driver.

!($2 in seen) { seen[$2]; names[++name_count] = $2 }
$1 == "java" { has[$3, $2]; next }
$1 == "unsupported" { name = $2; sub(/^[^ ]+ [^ ]+ /, ""); reason[name] = $0; next }
$1 == "calls" { calls[$2] = $3; next }
$1 == "family" { family[$2] = $3; next }
{ has[$1, $2] }

function complain(problem) {
  print problem > "/dev/stderr"
  failed = 1
}

# JCublas2 drops a final _v2, which makes its names those of the legacy API.
function in_jcublas2(name,    short) {
  if (("c", name "_v2") in has) return 0
  short = name
  sub(/_v2$/, "", short)
  return ("JCublas2", name) in has || ("JCublas2", short) in has
}

# JCudaDriver drops the version that C's name has.
function in_jcudadriver(name,    version) {
  for (version = 2; version <= 4; version++) if (("c", name "_v" version) in has) return 0
  if (("c", name) in has) sub(/_v[2-4]$/, "", name)
  return ("JCudaDriver", name) in has && name != "cuStreamBatchMemOp"  # See docs/driver.md.
}

function clients(name,    java) {
  java = ("JCuda", name) in has || ("JCudnn", name) in has || ("JCublas", name) in has ||
         ("JNvrtc", name) in has || in_jcublas2(name) || in_jcudadriver(name)
  if (("c", name) in has) return java ? "both" : "C"
  return java ? "Java" : ""
}

function section(name) {
  if (name in reason) return "Not supported"
  if (name ~ /^cuda/) return "Runtime"
  if (name ~ /^cudnn/) return "cuDNN"
  if (name ~ /^cu[A-Z]/) return "Driver"
  if (name ~ /^nvrtc/) return "NVRTC"
  if (("c", name "_v2") in has || (("JCublas", name) in has && !in_jcublas2(name))) {
    return "Legacy cuBLAS"
  }
  return "cuBLAS"
}

# A function that is written by hand counts as needing all that hand-written code relies on.
# One of cuDNN's needs that of its own name, unless it is the client's alone, and so does one of
# the driver's that has to do with kernels or graphs.
function verdict(name, backend,    i) {
  if (name ~ /^cudnn(Get(Last)?ErrorString|[GS]etCallback)$/) return "yes"
  if (name in calls || name ~ /^cudnn|^cu(Module|Link|Func|Param|Occupancy|Graph|(Tex|Surf)Ref)/ ||
      name ~ /^cuLaunch($|Kernel|Cooperative|Grid)|Capture/) {
    return (backend, name in calls ? calls[name] : name) in has ? "yes" : "no: the backend lacks it"
  }
  for (i = 1; i <= name_count; i++) {
    if (("internal", names[i]) in has && !((backend, names[i]) in has)) {
      return "no: the backend lacks `" names[i] "`"
    }
  }
  return "yes"
}

function add(name,    part, base, cuda, cpu, cells, key) {
  part = section(name)
  base = name
  sub(/_new$/, "", base)  # JCuda's name for a newer signature.
  sub(/DataJIT$/, "DataEx", base)  # And for that call with its options as an object.
  if (name in reason) {
    cells = reason[name]
    if ((("c", name) in has) != (("cuda", name) in has)) {
      complain(name " must be in the C client if, and only if, NVIDIA's library has it.")
    }
  } else {
    cuda = verdict(base, "cuda")
    cpu = verdict(base, "cpu")
    cells = cuda " | " cpu
    if (cuda != "yes" || (cpu != "yes" && part != "cuDNN" && part != "Driver")) {
      complain(name " is not declared unsupported. On cuda: " cuda ". On cpu: " cpu ".")
    }
  }
  cells = clients(name) " | " cells
  key = part SUBSEP cells SUBSEP (name in reason ? "" : base in family ? family[base] : name)
  if (!(key in row)) {
    row[key] = ++row_count
    row_section[row_count] = part
    row_cells[row_count] = cells
  }
  key = row[key]
  row_names[key] = row_names[key] (row_names[key] == "" ? "" : ", ") "`" name "`"
  count[part]++
}

function table(part, columns,    rule, i) {
  rule = columns
  gsub(/[a-z]+/, "---", rule)
  printf "\n## %s\n\n%d functions.\n\n| %s |\n| %s |\n", part, count[part], columns, rule
  for (i = 1; i <= row_count; i++) {
    if (row_section[i] == part) print "| " row_names[i] " | " row_cells[i] " |"
  }
}

END {
  for (n = 1; n <= name_count; n++) if (clients(names[n]) != "") add(names[n])
  print "# Coverage\n"
  print "Each function that a client has, and whether it works on each backend. `./dev coverage` writes"
  print "this page from the protos, the jar, and what the built libraries and NVIDIA's export. `./dev lint`"
  print "fails if it is out of date, or if a backend lacks a function that is not declared unsupported."
  print "Only the CPU backend may, for [cuDNN](cudnn.md) and [the driver](driver.md), and the call then returns"
  print "`NOT_SUPPORTED`. It also has [limits](cpu-backend.md#limits) on some arguments.\n"
  print "Names are C's. `JCublas2` drops a final `_v2`, and `JCudaDriver` any version. The legacy API,"
  print "`JCublas` and `cublas.h`, also has cuBLAS's transfers of vectors and matrices.\n"
  print "A function that is not supported returns 801, `NOT_SUPPORTED`, on either backend and logs the"
  print "reason. [unsupported.cc](../proto/plugin/unsupported.cc) declares them."
  table("Not supported", "functions | clients | why")
  split("Runtime,cuBLAS,Legacy cuBLAS,cuDNN,Driver,NVRTC", parts, ",")
  for (n = 1; n <= 6; n++) table(parts[n], "functions | clients | cuda | cpu")
  exit failed
}
