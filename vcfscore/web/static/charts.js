"use strict";

const percent = (share) => `${100 * share}%`;

/** Bars to either side of zero, from [label, log-odds] pairs; `widest` fills one side. */
function divergingBars(id, rows, widest) {
  return make("div.diverging", { id }, rows.flatMap(([label, logOdds]) => {
    const style = { width: percent(Math.abs(logOdds) / widest / 2), [logOdds < 0 ? "right" : "left"]: "50%" };
    const tone = direction(logOdds);
    return [make("span", label), make("div.track", make(`i.${tone}`, { style })), make(`b.sign.${tone}`, signed(logOdds))];
  }));
}

function contributionCharts({ baseline, families, contributions }) {
  const largest = contributions.slice(0, 8);
  const widest = Math.max(0.5, ...families.map(([, x]) => Math.abs(x)), ...largest.map((part) => Math.abs(part.log_odds)));
  // These are codes, whose numbers would mean nothing to a reader.
  const coded = (feature) => /^(variant_type|(ref|alt)_base|track_(?!.*likelihood|ratio).*)$/.test(feature);
  const value = ({ feature, value }) => {
    if (value === null) return "unknown";
    if (/^(in_|escapes_|secondary_|exon_in_)/.test(feature)) return value ? "yes" : "no";
    return coded(feature) ? "" : String(Number.isInteger(value) ? value : +value.toPrecision(3));
  };
  const features = largest.map((part) => [[part.words, make("span.quiet", value(part) && `: ${value(part)}`)], part.log_odds]);
  return make("div.halves",
    make("div",
      make("h3", "Contributions by feature family"),
      divergingBars("families", families, widest),
      make("p.quiet", `In log-odds, added to a baseline of ${signed(baseline)} for such variants. `,
        make("span.sign.raises", "To the right"), " is towards pathogenic, and ",
        make("span.sign.lowers", "to the left"), " towards benign.")),
    make("div", make("h3", "Largest single features"), divergingBars("features", features, widest)));
}

function proteinChart({ protein, residue, protein_change, classification }) {
  const { length, regions, junctions, conservation } = protein;
  const span = ([start, end]) => make("i", {
    title: `residues ${Math.floor(start) + 1} to ${Math.ceil(end)}`,
    style: { left: percent(start / length), width: percent((end - start) / length) },
  });
  const edges = [0, ...junctions, length];
  // The track has no natural zero, so the bars span this protein's own range. 0 means no track.
  const tallest = Math.max(...conservation);
  const floor = Math.min(...conservation.filter(Boolean)) - 1;
  const step = [1, 2, 5].flatMap((digit) => [1, 10, 100, 1000, 10000].map((power) => digit * power))
    .sort((a, b) => a - b).find((size) => length / size < 9);
  const ticks = Array.from({ length: 9 }, (_, at) => at * step || 1).filter((tick) => tick < 0.94 * length);
  const lanes = [
    conservation.length > 0 && ["conservation", conservation.map((mean) => make("i", { style: { height: percent(Math.max(mean - floor, 0) / (tallest - floor)) } }))],
    ...regions.map(([kind, spans]) => [kind, spans.map(span)]),
    ["exons", edges.slice(1).map((end, at) => span([edges[at], end]))],
    ["scale", [...ticks, length].map((tick) => make("span", { style: { left: percent((tick - 0.5) / length) } }, count(tick)))],
  ].filter(Boolean);
  const place = Math.min((residue - 0.5) / length, 1);
  const label = protein_change?.length < 30 ? protein_change : `residue ${residue}`;
  const pin = residue && make(`div.pin.${classification}`, { style: { left: percent(place) } },
    make("b", { style: { transform: `translateX(${percent(-place)})` } }, label));
  const titles = { scale: "residue", exons: "coding exons", domain: "domains" };
  const chart = make("div.protein",
    lanes.flatMap(([kind, parts], at) => {
      const row = { style: { gridRow: at + 1 } };
      return [make("span", row, titles[kind] ?? spaced(kind)), make(`div.lane.${kind}`, row, parts)];
    }),
    make("div.lanes", pin));
  chart.style.setProperty("--rows", lanes.length);
  const where = residue > length ? "the stop codon" : `residue ${count(residue ?? 0)} of ${count(length)}`;
  return [make("h3", residue ? `Place along the protein: ${where}` : "The protein (the variant lies outside its codons)"), chart];
}
