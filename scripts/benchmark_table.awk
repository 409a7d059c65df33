# Prints the results as a Markdown table. Runs after benchmark_results.awk.

function figures(row, column,    spread) {
  if (!((row, column) in present)) return ""
  if (!measured(row, column)) return trouble[row, column]
  if (count[row, column] > 1) spread = " (" digits(lowest(row, column)) "–" digits(highest(row, column)) ")"
  return digits(median(row, column)) spread ratio(row, column)
}

function beside_target(row, column,    goal, word) {
  if ((row, column) in present) goal = target[row, column]
  sub(/^<=/, "≤", goal)
  sub(/^>=/, "≥", goal)
  sub(/ x$/, "×", goal)
  word = verdict(row, column)
  return figures(row, column) " | " goal (word == "" ? "" : word == "met" ? ": met" : ": **missed**")
}

function print_line(row, client, name) {
  if (!((row, client "/grpc") in present || (row, client "/shm") in present)) return 0
  print "| " title[row] ", " unit[row] " | " name " | " figures(row, "native") " | " \
    beside_target(row, client "/grpc") " | " beside_target(row, client "/shm") " |"
  return 1
}

END {
  for (i = 1; i <= about_count; i++) print about[i]
  print "Each figure is a median (lowest–highest round), then its ratio to the native one.\n"
  print "| work | client | native | gRPC | target | same host | target |"
  print "| --- | --- | --- | --- | --- | --- | --- |"
  for (i = 1; i <= row_count; i++) {
    row = rows[i]
    lines = print_line(row, "cpp", "C++")
    lines += print_line(row, "java", "Java")
    if (!lines && (row, "native") in present) print "| " title[row] ", " unit[row] " | C++ | " figures(row, "native") " | | | | |"
  }
  for (i = 1; i <= note_count; i++) print (i == 1 ? "\n- " : "- ") notes[i]
}
