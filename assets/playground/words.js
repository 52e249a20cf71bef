// The user's text as it was sent, in which each word lights up as it is heard.

import { $, element } from "./dom.js";

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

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
      const textContent = this.#slice(Math.max(start, this.#shown), end);
      const index = this.#marks.length;
      // All the words are one stop for Tab.
      const mark = element("span", { textContent, role: "button", tabIndex: index ? -1 : 0 });
      mark.addEventListener("click", () => this.#onChoose(word.start));
      mark.addEventListener("keydown", (event) => this.#onKey(event, index));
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
    // A reader who has scrolled away from the word that is being heard is left there.
    const isFollowing = !this.#lit || isInView(this.#lit);
    this.#lit?.removeAttribute("aria-current");
    this.#lit = mark;
    if (!mark) return;
    mark.setAttribute("aria-current", "true");
    if (isFollowing && !isInView(mark)) $("words").scrollTop = mark.offsetTop - mark.offsetHeight;
  }

  #onKey(event, index) {
    const [mark, next] = [this.#marks[index], this.#marks[index + STEPS[event.key]]];
    if (next) {
      [mark.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    } else if ([" ", "Enter"].includes(event.key) && !event.ctrlKey && !event.metaKey) {
      mark.click();
    } else {
      return;
    }
    event.preventDefault();
  }

  #slice(start, end) {
    return this.#letters.slice(start, end).join("");
  }
}

function isInView(mark) {
  const middle = mark.offsetTop + mark.offsetHeight / 2 - $("words").scrollTop;
  return middle > 0 && middle < $("words").clientHeight;
}
