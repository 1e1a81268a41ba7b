// Every page works without scripts. They add highlighting, completion, keys, and saving decisions in the background.
import { find, load } from "./common.js";
import "./review.js";

// A part of a page that is slow to make

for (const link of document.querySelectorAll("[data-fetch]")) {
  const text = link.textContent;
  const id = link.dataset.fetch;
  link.textContent = "Asking each method…";
  load(link.href)
    .then((page) => document.getElementById(id).replaceWith(page.getElementById(id)))
    .catch(() => (link.textContent = text));
}

// Completion of names

const TYPING_PAUSE = 150;

function complete(field) {
  let timer;
  async function offer() {
    const typed = field.value;
    const names = await load(`/names?${new URLSearchParams({ q: typed, kind: field.dataset.names })}`).catch(() => []);
    if (typed === field.value) field.list.replaceChildren(...names.map(({ value, label }) => new Option(label, value)));
  }
  for (const kind of ["input", "focus"]) {
    field.addEventListener(kind, () => {
      clearTimeout(timer);
      timer = setTimeout(offer, TYPING_PAUSE);
    });
  }
}
document.querySelectorAll("[data-names]").forEach(complete);

// The SPARQL editor

const TOKENS = new RegExp(
  Object.entries({
    comment: /#.*/,
    literal: /"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\d+(?:\.\d+)?/,
    variable: /[?$][\p{L}\d_]+/u,
    iri: /<[^<>\s]*>|(?:\p{L}[\p{L}\d_-]*)?:[\p{L}\d_.%:-]*/u,
    keyword: /\p{L}[\p{L}\d_-]*/u,
    other: /[^]/,
  }).map(([kind, pattern]) => `(?<${kind}>${pattern.source})`).join("|"),
  "gu",
);

function edit(area, copy) {
  const highlight = () => {
    const spans = document.createDocumentFragment();
    for (const { 0: text, groups } of `${area.value}\n`.matchAll(TOKENS)) {
      const className = Object.keys(groups).find((kind) => groups[kind]);
      spans.append(Object.assign(document.createElement("span"), { className, textContent: text }));
    }
    copy.replaceChildren(spans);
  };
  highlight();
  area.addEventListener("input", highlight);
  addEventListener("pageshow", highlight); // Going back restores what was typed.
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) area.form.requestSubmit();
  });
}
if (find(".editor")) edit(find(".editor textarea"), find(".editor pre"));
