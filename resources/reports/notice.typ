// Lays out a notice from report.json. Its strings are shown as they are and never evaluated.

#import "parts.typ": *
#let notice = json("report.json")
#let words = notice.words

#set document(title: notice.title, author: notice.office, date: none)
#show: house-style
#set text(size: 10pt)
#set page(
  paper: notice.paper,
  margin: (x: 22mm, top: 19mm, bottom: 23mm),
  footer: context block(stroke: (top: hairline), inset: (top: 6pt), small(size: 7pt, grid(
    columns: (1fr, auto),
    [#typed(shortened(notice.title, 70)) · #notice.number],
    words.page.replace("{page}", str(here().page())).replace("{pages}", str(counter(page).final().first())),
  ))),
)

#block(width: 100%, inset: (bottom: 11pt), stroke: (bottom: 1.6pt + navy), below: 26pt, grid(
  columns: (auto, 1fr), align: horizon,
  if notice.logo != none {
    pad(right: 11pt, image(notice.logo.file, width: calc.min(42mm, 15mm * notice.logo.ratio), alt: notice.office))
  },
  {
    block(below: 6pt, strong-text(size: 13pt, fill: navy, typed(notice.office)))
    if notice.letterhead != "" { small(typed(notice.letterhead)) }
  },
))

#grid(
  columns: (1fr, 66mm), column-gutter: 16pt,
  text(size: 10.5pt, prose(notice.addressee)),
  grid(
    columns: (auto, 1fr), column-gutter: 10pt, row-gutter: 7pt, align: (left + bottom, right + bottom),
    ..notice.references.map(((label, value)) => (label-text(label), typed(value))).flatten(),
  ),
)

#block(above: 32pt, below: 14pt, strong-text(size: 19pt, fill: navy, typed(notice.title)))
#prose(notice.opening)

#block(width: 100%, above: 14pt, inset: 11pt, radius: 3pt, fill: wash, grid(
  columns: (1fr,) * 4, column-gutter: 10pt, row-gutter: 12pt,
  ..notice.facts.map(((label, value)) => { block(below: 5pt, label-text(label)); typed(value) }),
))

#if notice.verdict_reason != "" { section(words.verdict_reason); prose(notice.verdict_reason) }

#if notice.findings != () {
  section(words.findings)
  findings(notice.findings)
}

#if notice.notes != "" { section(words.notes); prose(notice.notes) }

#block(above: 24pt, sticky: true, prose(notice.closing))
#block(above: 20pt, breakable: false, strong-text(prose(notice.signed)))
