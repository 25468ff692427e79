/**
 * The one script of the pages, which work without it. It shows times in the reader's zone, copies the export, and keeps
 * a page current. Reloading would throw away the focus and whatever is typed, so it swaps the content around them.
 */
export const SCRIPT = `
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

function localise(root) {
  for (const time of all("time", root)) {
    const date = new Date(time.dateTime);
    time.title = time.textContent;
    time.textContent = date.toLocaleString(undefined, {
      year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
      month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short",
      second: /:..:/.test(time.textContent) ? "2-digit" : undefined,
    });
  }
  for (const field of all("[name=zone]", root)) field.defaultValue = timeZone;
  for (const link of all("a.zoned", root)) link.setAttribute("href", link.getAttribute("href") + "?zone=" + encodeURIComponent(timeZone));
}

const copy = document.querySelector("#copy");
if (copy) {
  copy.hidden = false;
  // The newer clipboard API is absent on a page without TLS.
  copy.onclick = () => {
    getSelection().selectAllChildren(document.querySelector("#export"));
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it now";
  };
}

const inUse = new Set();
for (const type of ["input", "focusin"]) {
  addEventListener(type, ({ target }) => target.matches?.("input, select, textarea") && inUse.add(target.form));
}

// A form that is in use never leaves the document, since that would close a phone's keyboard or menu.
function swap(current, next) {
  const pairs = [...current.children].flatMap((child) => {
    const form = [...inUse].find((one) => child.contains(one));
    const holdsTwin = (one) => [one, ...all("form", one)].some(({ id }) => id === form.id);
    const twin = form && [...next.children].find((one) => one.tagName === child.tagName && holdsTwin(one));
    return twin ? [[twin, child]] : [];
  });
  const kept = new Map(pairs);
  for (const child of [...current.childNodes]) if (![...kept.values()].includes(child)) child.remove();
  let previous;
  for (const node of [...next.childNodes]) {
    const own = kept.get(node);
    if (own && !inUse.has(own)) swap(own, node);
    if (!own) previous ? previous.after(node) : current.prepend(node);
    previous = own ?? node;
  }
}

const main = document.querySelector("main");
const focusable = () => all("a, button, summary", main);
const nameOf = (element) => element.getAttribute("href") ?? element.form?.action + element.textContent;
const foldOf = (details) => details.id || details.firstElementChild.textContent;
let shown = main.innerHTML;
let shownAt = Date.now();
localise(document);

async function refresh() {
  const response = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(10000) });
  if (!response.ok) throw new Error(response.status);
  const next = new DOMParser().parseFromString(await response.text(), "text/html");
  const content = next.querySelector("main");
  // Text that is selected is about to be copied, but a selection that was forgotten must not freeze the page.
  const isCopying = !getSelection().isCollapsed && Date.now() - shownAt < 60000;
  if (isCopying) return;
  shownAt = Date.now();
  if (content.innerHTML === shown) return;
  shown = content.innerHTML;
  localise(content);
  // A parsed document has no scripts, so these would show.
  for (const fallback of all("noscript", content)) fallback.remove();
  const opened = all("details[open]").map(foldOf);
  for (const details of all("details", content)) details.open ||= opened.includes(foldOf(details));
  const focused = document.activeElement;
  const namesakes = () => focusable().filter((element) => nameOf(element) === nameOf(focused));
  const place = namesakes().indexOf(focused);
  main.dataset.refresh = content.dataset.refresh ?? "";
  swap(main, content);
  document.title = next.title;
  if (place >= 0) (namesakes()[place] ?? namesakes()[0])?.focus({ preventScroll: true });
}

while (main.dataset.refresh) {
  await new Promise((resolve) => setTimeout(resolve, main.dataset.refresh * 1000));
  if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  document.querySelector("#offline").hidden = await refresh().then(() => true, () => false);
}
`;
