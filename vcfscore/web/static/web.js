"use strict";

const NO_SERVER = "vcfscore is not answering. Start it again with vcfscore web, then reload this page.";
const failure = (message) => make("p.notice.error", { role: "alert" }, message);

async function ask(path, options) {
  const response = await fetch(path, options).catch(() => Promise.reject(new Error(NO_SERVER)));
  const content = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(content.error);
  return content;
}

function setUp({ version, assemblies, most_bytes, remote }) {
  const lookup = byId("lookup");
  byId("version").append(version);
  if (remote.length) byId("privacy").textContent = `Runs on this computer, but the server of ${remote.join(" and ")} sees which regions you ask for.`;
  byId("limit").append(megabytes(most_bytes));
  lookup.onsubmit = lookUp;
  byId("upload").onsubmit = (event) => upload(event, most_bytes);
  for (const form of document.forms) {
    form.elements.assembly.append(...assemblies.map((name) => make("option", name)));
    form.querySelector("button").disabled = false;
  }
  byId("examples").hidden = !assemblies.includes("GRCh38");
  for (const example of byId("examples").children) {
    example.onclick = () => {
      lookup.elements.variant.value = example.textContent;
      lookup.elements.assembly.value = "GRCh38";
      lookup.requestSubmit();
    };
  }
  for (const id of remembered()) new JobCard().follow(id);
}

ask("setup").then(setUp, (error) => byId("answer").append(failure(error.message)));
