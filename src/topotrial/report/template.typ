// Lays out report.json; see document.py. Its strings are only ever shown, never evaluated.
#let report = json("report.json")
#let grey = luma(90)
#let warning = rgb("#A63E00")

#set document(title: report.title, date: none)
#set text(font: "Libertinus Serif", size: 10pt, lang: "en", region: "GB")
#set par(justify: true, leading: 0.55em, spacing: 0.8em)
#set page(
  paper: "a4",
  margin: (x: 20mm, top: 20mm, bottom: 22mm),
  footer: context text(8pt, fill: grey, grid(
    columns: (1fr, auto, auto),
    gutter: 1.5em,
    report.title,
    text(fill: warning, report.stamp),
    counter(page).display("1 / 1", both: true),
  )),
)
#set heading(numbering: "1")
#show heading: set text(12.5pt)
#show heading: set block(above: 1.5em, below: 0.8em)
#show figure: set block(above: 1.4em, below: 1.6em)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.caption: it => block(sticky: it.position == top, width: 100%, align(left, text(8.5pt)[
  *#it.supplement #context it.counter.display(it.numbering).* #it.body
]))

// Paths and hashes have no spaces, and would run out of their line or cell.
#let breakable(body, longest: 24) = {
  show regex("\\S{" + str(longest) + ",}"): it => it.text.clusters().intersperse(sym.zws).join()
  body
}

#let caption(item) = [*#item.title.* #item.caption #text(fill: warning, item.caveats)]

#let paragraph(item) = if item.style == "headline" {
  block(below: 1em, par(justify: false, text(12pt, style: "italic", item.text)))
} else if item.style == "finding" {
  let line = grid(columns: (5.5em, 1fr), emph(item.lead), par(justify: false, item.text))
  block(spacing: 0.6em, inset: (left: 1.2em), line)
} else if item.style == "reference" {
  block(spacing: 0.6em, text(8.5pt, grid(columns: (2.2em, 1fr), item.lead, par(justify: false, item.text))))
} else {
  block(above: 1em, below: 0.6em, par[#if item.lead != "" [*#item.lead* ]#item.text])
}

#let notice(item) = block(
  width: 100%,
  above: 1.1em,
  inset: 8pt,
  fill: rgb("#FDF3E7"),
  stroke: (left: 2pt + warning),
  text(9pt, item.paragraphs.map(paragraph).join()),
)

#let cell(content, column, stacked) = {
  if column.kind != "number" { return breakable(content.text) }
  let shown = if content.mark == "best" {
    strong(content.text)
  } else if content.mark == "second" {
    underline(offset: 1.5pt, content.text)
  } else {
    content.text
  }
  if content.flag != "" { shown += box(width: 0pt, super(typographic: false, content.flag)) }
  let spread = text(0.8em, fill: grey, if content.spread != "" { "±" + content.spread })
  if column.spread == 0 or (stacked and content.spread == "") {
    box(shown)
  } else if stacked {
    stack(spacing: 0.33em, box(shown), box(spread))
  } else {
    // One width for all deviations of a column keeps its means aligned.
    let gap = h(if column.flagged { 0.4em } else { 0.15em })
    box(shown + gap + box(width: (0.27 + 0.37 * column.spread) * 1em, align(left, box(width: 9em, spread))))
  }
}

#let described-columns(item) = item.columns.enumerate().map(((index, column)) => {
  let cells = item.rows.map(row => row.cells.at(index))
  let spread = calc.max(0, ..cells.map(c => c.spread.len()))
  column + (cells: cells, spread: spread, flagged: cells.any(c => c.flag != ""))
})

// What each column needs, in ems. Titles may wrap between words, and so may very long names.
#let needed-widths(columns, stacked) = columns.map(column => {
  let longest = column.cells.sorted(key: c => -c.text.len()).slice(0, calc.min(6, column.cells.len()))
  let contents = longest.map(c => cell(c, column, stacked)) + column.title.split(" ")
  calc.min(if column.kind == "name" { 11 } else { 16 }, calc.max(..contents.map(c => measure(text(10pt, c)).width / 10pt))) + 0.85
})

#let tabulate(item, columns, widths, stacked) = {
  let head = item.groups.map(((title, span)) => table.cell(
    colspan: span,
    align: center + bottom,
    inset: (top: 0.45em, bottom: 0em, left: 0.6em),
    if title != "" { block(width: 100%, stroke: (bottom: 0.4pt), inset: (bottom: 0.35em), breakable(title)) },
  ))
  head += columns.map(column => {
    let over-deviations = column.spread > 0 and not stacked
    let side = if column.kind != "number" { left } else { right }
    let inset = (y: 0.45em, right: if over-deviations { 0.9em } else { 0.3em })
    table.cell(align: side + bottom, inset: inset, column.title)
  })
  let (body, section) = ((), "")
  for row in item.rows {
    if row.section != section {
      section = row.section
      let title = table.cell(colspan: columns.len(), align: left, inset: (top: 0.7em), emph(section))
      body.push(table.header(level: 2, title))
    }
    body += row.cells.zip(columns).map(((content, column)) => cell(content, column, stacked))
  }
  let gap = if columns.any(column => column.kind == "prose") { 0.5em } else if stacked { 0.3em } else { 0.27em }
  table(
    columns: widths,
    align: columns.map(column => top + if column.kind == "number" { right } else { left }),
    stroke: none,
    inset: (x, _) => (
      left: if x > 0 and columns.at(x).kind != "number" { 1em } else { 0.3em },
      right: 0.3em,
      y: gap,
    ),
    table.header(table.hline(stroke: 0.8pt), ..head, table.hline(stroke: 0.4pt)),
    ..body,
    table.hline(stroke: 0.8pt),
  )
}

// A table too wide for the page puts each deviation under its mean, and only then shrinks.
#let fitted-table(item) = context {
  let (size, room) = (8.5pt, page.width - 40mm)
  let columns = described-columns(item)
  let widths = needed-widths(columns, false)
  if columns.any(column => column.kind == "prose") {
    let widths = columns.zip(widths).map(((c, width)) => if c.kind == "prose" { 1fr } else { (width + 0.8) * 1em })
    return text(8pt, tabulate(item, columns, widths, false))
  }
  let stacked = widths.sum() * size * 0.85 > room and columns.any(column => column.spread > 0)
  if stacked { widths = needed-widths(columns, true) }
  size = calc.min(size, room / widths.sum())
  let spare = calc.min((room - widths.sum() * size) / widths.len(), 3 * size)
  text(size, tabulate(item, columns, widths.map(width => width * size + spare), stacked))
}

#let show-table(item) = {
  let lines = item.rows.len() * if item.columns.any(column => column.kind == "prose") { 3 } else { 1 }
  show figure: set block(breakable: lines > 35)
  set table.cell(breakable: false)
  show table: set par(justify: false, leading: 0.4em)
  figure(fitted-table(item), kind: table, caption: caption(item))
}

#let show-figure(item) = figure(
  context {
    let drawing = image(item.file)
    if measure(drawing).height > 225mm { image(item.file, height: 225mm) } else { drawing }
  },
  kind: image,
  caption: caption(item),
)

#block(below: 0.7em, par(justify: false, text(19pt, weight: "bold", report.title)))
#block(below: 1.2em, text(9.5pt, fill: grey, report.subtitle))

#show: breakable.with(longest: 45)
#for item in report.blocks {
  if item.type == "Heading" {
    heading(item.text)
  } else if item.type == "Paragraph" {
    paragraph(item)
  } else if item.type == "Notice" {
    notice(item)
  } else if item.type == "Table" {
    show-table(item)
  } else {
    show-figure(item)
  }
}
