// The corrections that a person has kept. This browser stores them, and each request carries them.

import { $, copying, element, reporting } from "./dom.js";

let entries = Object.entries(JSON.parse(localStorage.getItem("pronunciations") ?? "{}"));

// As on the server, an entry in capitals is apart from the same word in any other case.
const keyOf = (word) => (word === word.toUpperCase() ? word : word.toLowerCase());
const without = (word) => entries.filter(([written]) => keyOf(written) !== keyOf(word));

export const entryFor = (word) => entries.find(([written]) => keyOf(written) === keyOf(word))?.[1];
export const withEntry = (word, spoken) => Object.fromEntries([...without(word), [word, spoken]]);
export const pronunciationFields = () => (entries.length ? { pronunciations: Object.fromEntries(entries) } : {});
export const keep = (word, spoken) => store([...without(word), [word, spoken]]);

function store(changed) {
  entries = changed;
  localStorage.setItem("pronunciations", JSON.stringify(Object.fromEntries(entries)));
  show();
  $("form").dispatchEvent(new Event("input"));
}

function show() {
  $("kept").hidden = !entries.length;
  $("entries").replaceChildren(...entries.map(([word, spoken]) => element("div", { textContent: `${word} = ${spoken}` })));
  $("removals").replaceChildren(...entries.map(([word]) => removal(word)));
}

function removal(word) {
  const button = element("button", { type: "button", textContent: `Remove ${word}` });
  button.addEventListener("click", () => {
    store(without(word));
    ($("removals").firstElementChild ?? $("example")).focus();
  });
  return button;
}

$("copy-entries").addEventListener("click", reporting(() => copying($("copy-entries"), $("entries")), "kept-error"));
show();
