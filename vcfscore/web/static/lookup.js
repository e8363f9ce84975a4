"use strict";

function verdictOf(answer) {
  const { variant, assembly, gene, protein_change, consequence, transcript, classification, score } = answer;
  const title = classification
    ? [make("i", gene ?? ""), ` ${protein_change ?? termInWords(consequence ?? "")}`]
    : "No coding or splice consequence";
  const facts = [variant, assembly, consequence && termInWords(consequence), transcript];
  return make(classification ? `div.verdict.${classification}` : "div.verdict",
    make("div", make("h3", title), make("p.quiet", facts.filter(Boolean).join(" · "))),
    classification && make("div.score",
      score !== null && [make("b", { id: "score" }, score.toFixed(4)), meter(score, classification)],
      badge(classification)));
}

function otherAssembly({ assembly, gene, consequence, protein_change }) {
  const choice = byId("lookup").elements.assembly;
  const offered = [...choice.options].some((option) => option.value === assembly);
  const onclick = () => {
    choice.value = assembly;
    byId("lookup").requestSubmit();
  };
  return make("p.notice", make("b", "Is the assembly right? "),
    `On ${assembly}, this is ${gene} ${protein_change ?? termInWords(consequence)}.`,
    offered && make("button.link", { onclick }, `Look it up on ${assembly}`));
}

function answerOf(answer) {
  const { classification, consequence, score, acmg, frequency, frequency_free_score, provenance } = answer;
  const scored = score !== null;
  return [
    verdictOf(answer),
    answer.elsewhere && otherAssembly(answer.elsewhere),
    !classification && make("p", "Only coding and splice-site variants get a score. This says nothing of whether it is benign."),
    answer.notes.map(([label, meaning]) => make("p.notice", make("b", `${capitalised(label)}. `), meaning)),
    definitions([
      ["PP3/BP4", scored && consequence === "missense_variant" && (acmg ? evidenceInWords(acmg) : "neither applies")],
      ["Population frequency", classification && (frequency === null
        ? `unknown${scored ? ", so the score does not reflect how common the variant is" : ""}`
        : frequencyInWords(frequency))],
      ["Score without frequency", scored && frequency !== null && frequency_free_score.toFixed(4)],
      ...Object.entries(answer.copied).map(([name, value]) => [name, String(value ?? "no value")]),
    ]),
    answer.families.length > 0 && contributionCharts(answer),
    answer.protein && proteinChart(answer),
    make("details", make("summary", "Model and sources"),
      definitions(Object.entries(provenance).map(([name, value]) => [spaced(name), value]))),
  ].flat().filter(Boolean);
}

let latestLookup = 0;

async function lookUp(event) {
  event.preventDefault();
  const turn = ++latestLookup;
  byId("answer").ariaBusy = "true";
  const body = new URLSearchParams(new FormData(byId("lookup")));
  const shown = await ask("lookup", { method: "POST", body }).then(answerOf).catch((error) => [failure(error.message)]);
  // A slow answer must not appear under a later variant.
  if (turn !== latestLookup) return;
  byId("answer").replaceChildren(...shown);
  byId("answer").ariaBusy = "false";
}
