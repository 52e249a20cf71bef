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
  await action(event).catch((error) => showError(error, id));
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
