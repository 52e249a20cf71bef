// Whatever a user or the server wrote is set as text, never as HTML.

export const $ = (id) => document.getElementById(id);

export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

export function showError(error, id = "error") {
  if (error?.name === "AbortError") return;
  $(id).textContent = error?.message ?? "";
  $(id).hidden = !error;
}

// An event handler whose failure appears in words.
export const reporting = (action, id = "error") => async (event) => {
  showError(null, id);
  await action(event).catch((error) => {
    showError(error, id);
    $(id).scrollIntoView({ block: "nearest" });
  });
};

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Shows that a button is at work, and takes no second press meanwhile.
export async function working(button, label, action) {
  const [usual, hadFocus] = [button.textContent, document.activeElement === button];
  Object.assign(button, { textContent: label, disabled: true });
  try {
    return await action();
  } finally {
    Object.assign(button, { textContent: usual, disabled: false });
    if (hadFocus && document.activeElement === document.body) button.focus();
  }
}

export async function copying(button, source) {
  getSelection().selectAllChildren(source);
  if (!navigator.clipboard) throw new Error("Browsers copy only over HTTPS. It is selected for you.");
  await navigator.clipboard.writeText(source.innerText);
  const usual = (button.dataset.label ??= button.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = usual), 2000);
}

// The arrow keys move among the buttons in `box`, of which Tab stops only at the last one used.
export function inOneTabStop(box) {
  const buttons = () => [...box.querySelectorAll("button")];
  box.addEventListener("focusin", ({ target }) => {
    if (target.matches("button")) for (const each of buttons()) each.tabIndex = each === target ? 0 : -1;
  });
  box.addEventListener("keydown", (event) => {
    const next = neighbour(buttons(), event.target, event.key);
    next?.focus();
    if (next) event.preventDefault();
  });
}

function neighbour(all, own, key) {
  const index = all.indexOf(own);
  if (key !== "ArrowUp" && key !== "ArrowDown") {
    return { ArrowLeft: all[index - 1], ArrowRight: all[index + 1], Home: all[0], End: all.at(-1) }[key];
  }
  const place = (button) => button.getBoundingClientRect();
  const { top, left } = place(own);
  const ahead = key === "ArrowDown" ? all.slice(index) : all.slice(0, index).reverse();
  const first = ahead.find((each) => place(each).top !== top);
  const row = first ? ahead.filter((each) => place(each).top === place(first).top) : [];
  return row.sort((a, b) => Math.abs(place(a).left - left) - Math.abs(place(b).left - left))[0];
}
