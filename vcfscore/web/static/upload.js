"use strict";

const POLL_MILLISECONDS = 300;
const megabytes = (bytes) => `${count(Math.ceil(bytes / 1e6))} MB`;

// The tab remembers its files, so that reloading the page does not lose them.
const remembered = () => JSON.parse(sessionStorage.getItem("jobs") ?? "[]");
const remember = (ids) => sessionStorage.setItem("jobs", JSON.stringify(ids));
const forget = (id) => remember(remembered().filter((each) => each !== id));

/** One file's row on the page, from its upload until it is removed. */
class JobCard {
  constructor(name = "") {
    this.name = make("b.name", name);
    this.links = make("span");
    this.button = make("button", { onclick: () => this.remove() }, "Cancel");
    this.body = make("div", { role: "status" });
    this.element = make("div.job", make("div", this.name, this.links, this.button), this.body);
    byId("jobs").prepend(this.element);
  }

  showProgress(words, fraction) {
    this.bar ??= this.body.appendChild(make("div", make("progress"), make("small")));
    const [bar, label] = this.bar.children;
    if (fraction === null) bar.removeAttribute("value");
    else bar.value = fraction;
    label.textContent = words;
  }

  finish(content) {
    this.body.replaceChildren(content);
    this.button.textContent = "Remove";
  }

  send(file, query) {
    const request = (this.request = new XMLHttpRequest()); // fetch tells nothing of an upload's progress
    request.open("POST", `jobs?${query}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => this.showProgress("Reading the file", total ? loaded / total : null);
    request.onerror = () => this.finish(failure(NO_SERVER));
    request.onload = () => {
      if (request.status !== 202) return this.finish(failure(request.response?.error ?? request.statusText));
      remember([...remembered(), request.response.id]);
      this.follow(request.response.id);
    };
    this.showProgress("Reading the file", null);
    request.send(file);
  }

  async follow(id) {
    this.id = id;
    try {
      while (this.element.isConnected) {
        const job = await ask(`jobs/${id}`);
        this.name.textContent = job.name;
        if (job.state === "failed") throw new Error(job.lines.join(" ").replace("give --assembly", "choose the assembly"));
        if (job.state === "done") return this.offer(job);
        this.showProgress(job.progress, job.fraction);
        await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
      }
    } catch (error) {
      this.finish(failure(error.message));
    }
  }

  offer({ id, lines, has_report }) {
    const link = (selector, path, words, target = "") => [make(selector, { href: `jobs/${id}/${path}`, target }, words), " "];
    this.links.append(
      ...link("a.button.primary", "result", "Download scores"),
      ...(has_report ? [...link("a.button", "report?view", "View report", "_blank"), ...link("a.button", "report", "Download report")] : []));
    this.finish(make("ul", lines.map((line) => make("li", line))));
  }

  async remove() {
    this.request?.abort();
    if (this.id) await ask(`jobs/${this.id}`, { method: "DELETE" }).catch(() => null);
    forget(this.id);
    this.element.remove();
  }
}

function upload(event, mostBytes) {
  event.preventDefault();
  const { file: chooser, assembly, explain } = byId("upload").elements;
  const [file] = chooser.files;
  const card = new JobCard(file.name);
  if (file.size > mostBytes) {
    const sizes = `This file has ${megabytes(file.size)}, and the limit is ${megabytes(mostBytes)}.`;
    return card.finish(failure(`${sizes} Compress it, raise --max-upload, or use vcfscore annotate.`));
  }
  card.send(file, new URLSearchParams({ name: file.name, assembly: assembly.value, ...(explain.checked && { explain: 1 }) }));
}
