/** The page's data: a line of JSON, then a line of tab-separated cells for each allele. */
async function readReport() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const [first, ...lines] = (await new Response(stream).text()).split("\n").slice(0, -1);
  const facts = JSON.parse(first);
  for (const key of ["noteWords", "featureWords"]) facts[key] = new Map(Object.entries(facts[key]));
  return { facts, alleles: lines.map((line, index) => readAllele(facts, line.split("\t"), index)) };
}

const unescaped = (text) => text.replace(/%([0-7][0-9A-F])/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
const numberIn = (text) => (text === "" || Number.isNaN(+text) ? null : +text);
const wordsIn = (text, separator) => text.split(separator).filter(Boolean);

function readAllele(facts, cells, index) {
  const allele = {};
  facts.columns.forEach((name, at) => (allele[name] = cells[at]));
  const rest = cells.slice(facts.columns.length + facts.copied.length);
  const [gene, ...others] = allele.gene.split(",").map(unescaped);
  const width = facts.genotypeKeys.length;
  return Object.assign(allele, {
    index,
    gene,
    others,
    unscored: allele.category === "unscored",
    score: numberIn(allele.score),
    af: numberIn(allele.af),
    change: unescaped(allele.change),
    transcript: unescaped(allele.transcript),
    notes: wordsIn(allele.notes, "&"),
    copied: facts.copied.map((_, at) => unescaped(cells[facts.columns.length + at])),
    calls: facts.samples.map((_, at) => readCall(rest.slice(at * width, (at + 1) * width), allele.number)),
    carriers: facts.cohort.length ? { all: +rest[0], homozygous: +rest[1], listed: rest[2] } : null,
  });
}

/** Zygosity is that for this ALT: a sample with 0/2 does not carry the first. */
function readCall([written, depths, depth, quality], number) {
  const alleles = wordsIn(written, /[/|]/);
  const copies = alleles.filter((each) => each === number).length;
  const whole = alleles.length > 0 && !alleles.includes(".");
  let zygosity = copies ? "het" : "none";
  if (!whole) zygosity = copies ? "partial" : "missing";
  else if (copies === alleles.length) zygosity = copies === 1 ? "hemi" : "hom";
  return { written, zygosity, depths, depth, quality };
}

const ZYGOSITY = {
  hom: "homozygous",
  hemi: "hemizygous",
  het: "heterozygous",
  partial: "carried, partly called",
  missing: "not called",
  none: "not carried",
};

function contributionsOf(facts, allele) {
  return wordsIn(allele.why, "|").map((part) => {
    const [feature, logOdds] = part.split(":");
    return { words: facts.featureWords.get(feature) ?? spaced(feature), logOdds: +logOdds };
  });
}

const noteInWords = (facts, note) => facts.noteWords.get(note) ?? [spaced(note) || "no reason given", ""];

function reasonsInWords(facts, allele) {
  const contributions = contributionsOf(facts, allele).map((part) => `${part.words} ${signed(part.logOdds)}`);
  return [...allele.notes.map((note) => noteInWords(facts, note)[0]), ...contributions].join("; ");
}

function variantInWords(allele, longest = Infinity) {
  if (allele.alt.startsWith("<")) return `${allele.chrom}:${allele.pos}-${allele.end} ${allele.alt}`;
  const shown = (bases) => (bases.length > longest ? `${bases.slice(0, longest - 1)}…` : bases);
  return `${allele.chrom}:${allele.pos} ${shown(allele.ref)}>${shown(allele.alt)}`;
}

function carriersInWords(facts, { all, listed }) {
  const named = wordsIn(listed, " ").map((each) => each.split(":"));
  const more = all > named.length ? ` and ${count(all - named.length)} more` : "";
  return named.map(([sample, written]) => `${facts.cohort[sample]} ${written}`).join(", ") + more;
}
