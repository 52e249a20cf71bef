// The user's text as it was sent, in which each word lights up as it is heard.

import { $, element } from "./dom.js";

export class Words {
  list = [];
  #letters; // Spans count code points, which a string's own indexes do not.
  #rest = document.createTextNode("");
  #shown = 0;
  #marks = [];
  #lit = null;
  #onChoose;

  constructor(text, onChoose) {
    this.#letters = [...text];
    this.#onChoose = onChoose;
    this.#rest.data = text;
    $("words").replaceChildren(this.#rest);
  }

  add(words) {
    for (const word of words) {
      const [start, end] = word.span;
      const mark = element("span", { textContent: this.#slice(Math.max(start, this.#shown), end) });
      mark.addEventListener("click", () => this.#onChoose(word.start));
      this.#rest.before(this.#slice(this.#shown, start), mark);
      this.#shown = Math.max(this.#shown, end);
      this.list.push(word);
      this.#marks.push(mark);
    }
    this.#rest.data = this.#slice(this.#shown);
  }

  // With null, nothing is being heard.
  light(seconds) {
    const mark = seconds === null ? null : this.#marks[this.list.findLastIndex(({ start }) => start <= seconds)];
    if (mark === this.#lit) return;
    this.#lit?.removeAttribute("aria-current");
    this.#lit = mark;
    if (!mark) return;
    mark.setAttribute("aria-current", "true");
    $("words").scrollTop = mark.offsetTop - $("words").clientHeight / 2;
  }

  #slice(start, end) {
    return this.#letters.slice(start, end).join("");
  }
}
