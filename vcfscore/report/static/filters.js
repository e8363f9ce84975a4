const CLASSES = ["likely_pathogenic", "uncertain", "likely_benign", "unscored"];
const TRUNCATING = ["transcript_ablation", "splice_acceptor_variant", "splice_donor_variant", "stop_gained", "frameshift_variant", "start_lost"];
const passes = (allele) => allele.filter === "PASS" || allele.filter === ".";
const symbolsIn = (text) => [...new Set(wordsIn(text.toUpperCase(), /[\s,;|"']+/))];

/** Each is a labelled control, and `test`, which turns the control's value into a test of an allele. */
function filtersOf(facts, alleles) {
  const choice = (name, label, options) => ({
    label,
    control: make("select", { name }, [["any"], ...options].map(([words], at) => make("option", { value: at || "" }, words))),
    test: (value) => options[value - 1][1],
  });
  const typed = (name, label, properties, test) => ({ label, control: make("input", { name, ...properties }), test });
  const fraction = (placeholder) => ({ type: "number", min: 0, max: 1, step: "any", placeholder });
  // A filter keeps the alleles that it cannot judge: the diagnosis may be among them.
  const ofTerms = (test) => (a) => a.unscored || test(a.term);
  const carried = (...kinds) => (at) => (a) => kinds.includes(a.calls[at].zygosity);
  const genotypes = [
    ["carries", carried("het", "hom", "hemi", "partial")],
    ["het", carried("het", "partial")],
    ["hom or hemi", carried("hom", "hemi", "partial")],
    ["not hom", carried("het", "none", "missing", "partial")],
    ["lacks", carried("none")],
    ["lacks or no call", carried("none", "missing")],
  ];
  const seen = new Set(alleles.map((allele) => allele.term));
  const strongest = (least) => (a) => a.unscored || facts.evidence.indexOf(a.evidence) >= facts.evidence.indexOf(least);
  return [
    {
      label: "Genes",
      control: make("textarea", { name: "genes", rows: 1, placeholder: "Type or paste a list", spellcheck: false }),
      test: (text) => {
        const wanted = new Set(symbolsIn(text));
        return (a) => !wanted.size || [a.gene, ...a.others].some((gene) => wanted.has(gene.toUpperCase()));
      },
    },
    typed("search", "Search", { type: "search", placeholder: "position, ID…", spellcheck: false }, (text) => {
      const bare = (words) => words.toLowerCase().replace(/\bchr/g, "");
      const wanted = wordsIn(bare(text), /\s+/);
      return (a) => {
        const held = bare([variantInWords(a), a.gene, a.id, a.change, a.transcript, a.filter, ...a.notes, ...a.copied].join(" "));
        return wanted.every((word) => held.includes(word));
      };
    }),
    choice("consequence", "Consequence", [
      ["loss of function", ofTerms((term) => TRUNCATING.includes(term))],
      ["not synonymous", ofTerms((term) => term !== "synonymous_variant")],
      ...facts.terms.filter((term) => seen.has(term)).map((term) => [termInWords(term), ofTerms((own) => own === term)]),
    ]),
    choice("class", "Class", [
      ["not likely benign", (a) => a.category !== "likely_benign"],
      ["likely pathogenic or unscored", (a) => a.unscored || a.category === "likely_pathogenic"],
      ...CLASSES.map((category) => [`only ${spaced(category)}`, (a) => a.category === category]),
    ]),
    typed("score", "Score at least", fraction("0"), (least) => (a) => a.unscored || a.score >= +least),
    choice("evidence", "PP3/BP4", [
      ["not BP4", strongest("")],
      ...["supporting", "moderate", "strong"].map((level) => [`PP3 ${level}+`, strongest(`PP3_${level}`)]),
    ]),
    facts.hasFrequency && typed("af", "Pop. AF at most", fraction("1"), (most) => (a) => a.af === null || a.af <= +most),
    choice("filter", "FILTER", [["PASS or .", passes], ["failed", (a) => !passes(a)]]),
    ...facts.samples.map((name, at) => choice(`sample${at}`, name, genotypes.map(([words, test]) => [words, test(at)]))),
  ].filter(Boolean);
}

/** What a gene list does not show: alleles that the report had no room for, and unknown symbols. */
function geneNotices(facts, alleles, symbols) {
  if (!symbols.length) return [];
  const upper = (names) => new Set(names.map((name) => name.toUpperCase()));
  const omitted = new Map(facts.omitted.map(([gene, number]) => [gene.toUpperCase(), number]));
  const present = upper(alleles.flatMap((allele) => [allele.gene, ...allele.others]));
  const [known, chosen] = [upper(facts.symbols), upper(facts.genesChosen)];
  const cut = symbols.filter((symbol) => omitted.has(symbol));
  const empty = symbols.filter((symbol) => !present.has(symbol) && !omitted.has(symbol));
  const unknown = empty.filter((symbol) => !known.has(symbol));
  const outside = empty.filter((symbol) => known.has(symbol) && chosen.size && !chosen.has(symbol));
  const clear = empty.filter((symbol) => known.has(symbol) && !outside.includes(symbol));
  return [
    cut.length > 0 && make("p.notice.error",
      make("b", "This list is incomplete. "),
      `Alleles below the report's cut: ${cut.map((symbol) => `${count(omitted.get(symbol))} in ${symbol}`).join(", ")}. `,
      "To see them, run ", make("code", "vcfscore report"), " with ", make("code", "--genes"), " or a higher ", make("code", "--top"), "."),
    unknown.length > 0 && make("p.notice.error",
      make("b", "Not found among the symbols of protein-coding genes: "),
      `${unknown.join(", ")}. Check the spelling, and use current HGNC symbols.`),
    outside.length > 0 && make("p.notice.error",
      make("b", "Not in the gene list that this report was made with: "), `${outside.join(", ")}.`),
    clear.length > 0 && make("p.quiet", `This VCF has no coding or splice allele in ${clear.join(", ")}${facts.samplesChosen ? " for these samples" : ""}.`),
  ].filter(Boolean);
}
