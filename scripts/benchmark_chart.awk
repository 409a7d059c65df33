# Draws the results as SVG, one panel of bars for each row. Runs after benchmark_results.awk.

BEGIN {
  PANEL_WIDTH = 490; PANEL_HEIGHT = 125; LABELS = 110; BARS = 205; STEP = 18
  split("#8c8c8c #0072b2 #56b4e9 #d55e00 #e69f00", colours, " ")
}

function draw(element) { drawing = drawing element "\n" }

function label(x, y, text, attributes) {
  gsub(/&/, "\\&amp;", text)
  gsub(/</, "\\&lt;", text)
  draw(sprintf("<text x=\"%d\" y=\"%d\"%s>%s</text>", x, y, attributes, text))
}

function line(x1, y1, x2, y2, width) {
  draw(sprintf("<path d=\"M%.1f %dL%.1f %d\" stroke=\"#000\" stroke-width=\"%d\"/>", x1, y1, x2, y2, width))
}

function positive(value) { return value > 0 ? value : 0 }

function bar(row, column, colour, x, y, scale,    limit, word) {
  label(x - 6, y + 11, column_name[column], " text-anchor=\"end\"")
  if (!measured(row, column)) return label(x, y + 11, trouble[row, column], " font-style=\"italic\"")
  draw(sprintf("<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"14\" fill=\"%s\"/>", x, y, scale * positive(median(row, column)), colour))
  line(x + scale * positive(lowest(row, column)), y + 7, x + scale * positive(highest(row, column)), y + 7, 1)
  limit = bound(row, column)
  if (limit != "") line(x + scale * limit, y - 1, x + scale * limit, y + 15, 2)
  word = verdict(row, column)
  label(x + BARS + 8, y + 11, digits(median(row, column)) ratio(row, column) (word == "" ? "" : ", " word),
        word == "missed" ? " fill=\"#b00020\"" : "")
}

function panel(row, x, y,    c, column, shown, most) {
  for (c = 1; c <= column_count; c++) {
    column = columns[c]
    if ((row, column) in present) shown = 1
    if (!measured(row, column)) continue
    if (highest(row, column) > most) most = highest(row, column)
    if (bound(row, column) + 0 > most) most = bound(row, column)
  }
  if (!shown) return 0
  label(x, y, title[row] ", " unit[row], " font-weight=\"bold\"")
  for (c = 1; c <= column_count; c++) {
    if (!((row, columns[c]) in present)) continue
    bar(row, columns[c], colours[c], x + LABELS, y + 8, most > 0 ? BARS / most : 0)
    y += STEP
  }
  return 1
}

END {
  about[++about_count] = "A bar is a median, a thin line spans the rounds, and an upright mark is the target."
  for (i = 1; i <= about_count; i++) label(10, STEP * i, about[i])
  top = STEP * (about_count + 2)
  for (i = 1; i <= row_count; i++) {
    panels += panel(rows[i], 10 + panels % 2 * PANEL_WIDTH, top + int(panels / 2) * PANEL_HEIGHT)
  }
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" font-size=\"12\">\n",
    2 * PANEL_WIDTH, top + int((panels + 1) / 2) * PANEL_HEIGHT
  printf "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s</svg>\n", drawing
}
