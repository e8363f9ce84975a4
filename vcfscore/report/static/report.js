function showReport({ facts, alleles }) {
  const form = byId("filters");
  const table = new CandidateTable(facts);
  const filters = filtersOf(facts, alleles);

  function refresh() {
    for (const { control } of filters) control.classList.toggle("set", control.value !== "");
    const tests = filters.filter(({ control }) => control.value).map(({ control, test }) => test(control.value));
    const matching = alleles.filter((allele) => tests.every((test) => test(allele)));
    const unscored = matching.filter((allele) => allele.unscored).length;
    table.show(matching);
    byId("gene-notices").replaceChildren(...geneNotices(facts, alleles, symbolsIn(form.elements.genes.value)));
    byId("status").replaceChildren(make("b", `${count(matching.length)} of ${plural(alleles.length, "allele")}`));
    if (unscored && unscored < matching.length) {
      const only = make("button.link", { onclick: () => showClass("unscored") }, "Show them");
      byId("status").append(", with ", make("span.badge.unscored", `${count(unscored)} unscored`), " that could not be ranked. ", only);
    }
  }

  function showClass(category) {
    const options = [...form.elements.class.options];
    form.elements.class.value = options.find((option) => option.text === `only ${spaced(category)}`).value;
    refresh();
  }

  function showNote(note, unscored) {
    form.reset();
    form.elements.search.value = note;
    if (unscored) showClass("unscored");
    else refresh();
    byId("candidates").scrollIntoView();
  }

  const labels = filters.map(({ label, control }) => make("label", make("span", { title: label }, label), control));
  const ofSamples = labels.splice(labels.length - facts.samples.length);
  form.append(...labels, make("div", ofSamples));
  form.oninput = refresh;
  form.onsubmit = (event) => event.preventDefault();
  byId("reset").onclick = () => {
    form.reset();
    refresh();
  };
  byId("export").onclick = () => table.download();
  byId("scope").append(scopeInWords(facts));
  byId("tiles").append(...CLASSES.map((category) =>
    make(`button.tile.${category}`, { onclick: () => showClass(category) }, make("b", count(facts.classes[category] ?? 0)), spaced(category))));
  byId("notices").append(...generalNotices(facts, alleles));
  byId("kept").append(keptInWords(facts, alleles));
  byId("distributions").append(...distributions(facts));
  byId("not-scored").append(...notScored(facts, showNote));
  byId("sources").append(...sourcesAndModel(facts));
  refresh();
  byId("loading").hidden = true;
  document.querySelector("main").hidden = false;
}

byId("loading").hidden = true;
readReport().then(showReport).catch((error) => {
  byId("loading").hidden = false;
  byId("loading").append(` Otherwise the file is damaged: make it again. (${error})`);
});
