"use strict";

const byId = (id) => document.getElementById(id);

/** An element from "tag.class", its properties and its children. Strings stay text. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    const { style, ...properties } = children.shift();
    Object.assign(element, properties);
    Object.assign(element.style, style);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

/** A list of [term, value] pairs, less those with no value. */
const definitions = (pairs) =>
  make("dl", pairs.filter(([, value]) => value).flatMap(([term, value]) => [make("dt", term), make("dd", value)]));

const count = (number) => number.toLocaleString("en-US");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const spaced = (name) => name.replaceAll("_", " ");
const capitalised = (text) => text.replace(/^./, (letter) => letter.toUpperCase());
const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;
const direction = (number) => (number < 0 ? "lowers" : "raises");
const badge = (category) => make(`span.badge.${category}`, spaced(category));
const meter = (share, tone) => make(`span.meter.${tone}`, make("i", { style: { width: `${100 * share}%` } }));
const SHORT_TERMS = new Map([["coding_sequence_variant", "coding, kind unknown"], ["splice_polypyrimidine_tract_variant", "splice tract"]]);
const termInWords = (term) => SHORT_TERMS.get(term) ?? spaced(term.replace(/_variant$/, ""));
const evidenceInWords = (evidence) => spaced(evidence.replace("three_points", "3 points"));

function frequencyInWords(frequency) {
  if (frequency === null) return "unknown";
  if (frequency === 0) return "absent";
  return frequency < 0.001 ? frequency.toExponential(1) : frequency.toPrecision(2);
}
