const PAGE_SIZE = 25;
const COLLATOR = new Intl.Collator("en", { numeric: true });

/** `key` sorts, with null last; `text` goes into the CSV; `cell` is shown, or else the text. */
function columnsOf(facts) {
  const place = (list, value) => (list.includes(value) ? list.indexOf(value) : null);
  const zygosities = Object.keys(ZYGOSITY);
  return [
    { title: "Rank", key: (a) => a.index, text: (a) => (a.unscored ? "" : a.index + 1), style: "number.quiet" },
    {
      title: "Gene",
      text: (a) => [a.gene, ...a.others].join(" "),
      cell: (a) => [make("span.gene", a.gene), a.others.length > 0 && make("small", ` +${a.others.length}`)],
    },
    {
      title: "Variant",
      key: (a) => `${a.chrom} ${a.pos}`,
      text: (a) => variantInWords(a),
      cell: (a) => variantInWords(a, 5),
    },
    { title: "Consequence", key: (a) => place(facts.terms, a.term), text: (a) => termInWords(a.term) },
    {
      title: "Protein change",
      key: (a) => numberIn(a.change.match(/\d+/)?.[0] ?? ""),
      text: (a) => a.change,
      cell: (a) => (a.change.length > 21 ? `${a.change.slice(0, 20)}…` : a.change),
    },
    {
      title: "Score",
      hint: "From 0 (benign) to 1 (pathogenic)",
      descending: true,
      key: (a) => a.score,
      text: (a) => a.score ?? "",
      cell: (a) => !a.unscored && [`${a.score.toFixed(4)} `, meter(a.score, a.category)],
    },
    {
      title: "Class",
      key: (a) => place(CLASSES, a.category),
      text: (a) => spaced(a.category),
      cell: (a) => badge(a.category),
    },
    {
      title: "PP3/BP4",
      hint: "Strength of the ACMG computational evidence: missense only, and free of frequency",
      descending: true,
      key: (a) => (a.evidence ? facts.evidence.indexOf(a.evidence) : null),
      text: (a) => evidenceInWords(a.evidence),
    },
    facts.hasFrequency && {
      title: "Pop. AF",
      hint: "Frequency in the population source, never among this file's samples",
      key: (a) => a.af,
      text: (a) => a.af ?? "unknown",
      cell: (a) => make(a.af === null ? "span.quiet" : "span", frequencyInWords(a.af)),
    },
    {
      title: "FILTER",
      text: (a) => a.filter,
      cell: (a) => make(passes(a) ? "span.quiet" : "span.failed", a.filter),
    },
    ...facts.samples.map((name, at) => ({
      title: name,
      key: (a) => zygosities.indexOf(a.calls[at].zygosity),
      // The words first, or a spreadsheet takes 1/1 for a date.
      text: (a) => `${ZYGOSITY[a.calls[at].zygosity]} (${a.calls[at].written || "."})`,
      cell: (a) => make(`span.call.${a.calls[at].zygosity}`, a.calls[at].written || "."),
    })),
    facts.cohort.length > 0 && {
      title: "Carriers",
      hint: `Among this file's ${count(facts.cohort.length)} samples`,
      key: (a) => a.carriers.all,
      text: (a) => `${count(a.carriers.all)}${a.carriers.homozygous ? ` (${count(a.carriers.homozygous)} hom)` : ""}`,
    },
    { title: "Reasons", text: (a) => reasonsInWords(facts, a), cell: (a) => reasonsOf(facts, a), style: "reasons" },
    ...facts.copied.map((name, at) => ({
      title: name,
      key: (a) => numberIn(a.copied[at]) ?? (a.copied[at] || null),
      text: (a) => a.copied[at],
    })),
  ].filter(Boolean);
}

function reasonsOf(facts, allele) {
  const contributions = contributionsOf(facts, allele).slice(0, 3).flatMap(({ words, logOdds }) => [
    make(`span.sign.${direction(logOdds)}`, logOdds < 0 ? "▼" : "▲"),
    words,
  ]);
  const notes = allele.notes.map((note) => noteInWords(facts, note)[0]).join("; ");
  return [contributions, notes].filter((part) => part.length).map((part) => make("div", part));
}

function detailOf(facts, allele) {
  const why = contributionsOf(facts, allele).map(({ words, logOdds }) =>
    make("div", make(`span.sign.${direction(logOdds)}`, signed(logOdds)), ` ${words}`));
  const about = definitions([
    ["Variant", variantInWords(allele)],
    ["ID", allele.id !== "." && allele.id],
    ["Transcript", `${allele.transcript} ${allele.change}`.trim()],
    ["Also overlaps", allele.others.join(", ")],
    ["QUAL", allele.qual !== "." && allele.qual],
    ["FILTER", !passes(allele) && allele.filter],
    ["Log-odds from", why.length > 0 && why],
    ...allele.notes.map((note) => noteInWords(facts, note).map(capitalised)),
    ...facts.copied.map((name, at) => [name, allele.copied[at]]),
    ["Carriers", allele.carriers && carriersInWords(facts, allele.carriers)],
  ]);
  const calls = allele.calls.map((call, at) =>
    [facts.samples[at], call.written, ZYGOSITY[call.zygosity], call.depths, call.depth, call.quality]);
  const titles = ["Sample", "GT", allele.number === "1" ? "This allele" : `This allele (ALT ${allele.number})`, "AD", "DP", "GQ"];
  return make("div", about, calls.length > 0 && tableOf(titles, calls));
}

function tableOf(titles, rows, selector = "table") {
  const cell = (value) => (typeof value === "number" ? make("td.number", count(value)) : make("td", value));
  const heading = (title, at) => make(typeof rows[0]?.[at] === "number" ? "th.number" : "th", title);
  return make(selector, make("tr", titles.map(heading)), rows.map((row) => make("tr", row.map(cell))));
}

class CandidateTable {
  constructor(facts) {
    this.facts = facts;
    this.columns = columnsOf(facts);
    this.headings = this.columns.map((column) =>
      make("th", make("button", { title: column.hint ?? column.title, onclick: () => this.sortBy(column) }, column.title)));
    byId("table").tHead.append(make("tr", this.headings));
    this.order = { column: this.columns.find((column) => column.title === "Score"), descending: true };
  }

  sortBy(column) {
    const again = column === this.order.column;
    this.order = { column, descending: again ? !this.order.descending : Boolean(column.descending) };
    this.show(this.alleles);
  }

  show(alleles) {
    const { column, descending } = this.order;
    const key = column.key ?? ((allele) => column.text(allele) || null);
    const compare = (a, b) => {
      if (a === null || b === null) return (a === null) - (b === null);
      const numbers = typeof a === "number" && typeof b === "number";
      return (numbers ? a - b : COLLATOR.compare(a, b)) * (descending ? -1 : 1);
    };
    this.alleles = alleles
      .map((allele) => [key(allele), allele])
      .sort(([a, first], [b, second]) => compare(a, b) || first.index - second.index)
      .map(([, allele]) => allele);
    this.headings.forEach((heading, at) => {
      heading.ariaSort = this.columns[at] !== column ? null : descending ? "descending" : "ascending";
    });
    this.turnTo(0);
  }

  turnTo(first) {
    const shown = this.alleles.slice(first, first + PAGE_SIZE);
    byId("table").tBodies[0].replaceChildren(...shown.map((allele) => this.rowOf(allele)));
    const button = (label, to) =>
      make("button", { disabled: to < 0 || to >= this.alleles.length, onclick: () => this.turnTo(to) }, label);
    byId("pages").replaceChildren(
      shown.length ? `${count(first + 1)}–${count(first + shown.length)} of ${count(this.alleles.length)}` : "",
      button("Previous", first - PAGE_SIZE),
      button("Next", first + PAGE_SIZE));
  }

  rowOf(allele) {
    const cells = this.columns.map(({ text, cell = text, style }) =>
      make(style ? `td.${style}` : "td", { title: text(allele) }, cell(allele)));
    const row = make("tr.allele", { tabIndex: 0, ariaExpanded: "false" }, cells);
    const toggle = () => {
      const open = row.ariaExpanded === "true";
      row.ariaExpanded = String(!open);
      if (open) row.nextSibling.remove();
      else row.after(make("tr.detail", make("td", { colSpan: cells.length }, detailOf(this.facts, allele))));
    };
    row.onclick = () => getSelection().isCollapsed && toggle();
    row.onkeydown = (event) => event.key === "Enter" && toggle();
    return row;
  }

  download() {
    const columns = [...this.columns, { title: "Transcript", text: (a) => a.transcript }];
    const rows = this.alleles.map((allele) => columns.map((column) => column.text(allele)));
    // A spreadsheet would run a cell that starts like a formula.
    const inert = (text) => (/^\s*[=+\-@]/.test(text) && numberIn(text) === null ? `'${text}` : text);
    const line = (cells) => cells.map((cell) => `"${inert(String(cell)).replaceAll('"', '""')}"`).join(",") + "\r\n";
    const file = new Blob(["\ufeff", ...[columns.map((column) => column.title), ...rows].map(line)], { type: "text/csv" });
    make("a", { href: URL.createObjectURL(file), download: "candidates.csv" }).click();
  }
}
