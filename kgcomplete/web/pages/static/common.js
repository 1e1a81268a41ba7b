export const find = (selector, within = document) => within.querySelector(selector);

// From a key to what it does. Pages add their own.
export const keys = { "/": () => find("#search").focus() };

document.addEventListener("keydown", (event) => {
  const busy = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select");
  // A key that is held down must not decide a whole list.
  if (busy || !Object.hasOwn(keys, event.key) || (event.repeat && !"jk".includes(event.key))) return;
  event.preventDefault();
  keys[event.key]();
});

// JSON, a parsed page, or null for an answer without content. A failure's `details` are the JSON that came with it.
export async function load(address, options) {
  const response = await fetch(address, options);
  if (response.status === 204) return null;
  if (response.headers.get("Content-Type") === "application/json") {
    const details = await response.json();
    if (!response.ok) throw Object.assign(new Error(details.message), { details });
    return details;
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error((find("[role=alert]", page) ?? page.body).textContent);
  return page;
}
