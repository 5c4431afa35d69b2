// Filters the findings by the address, copies their reports, and reloads the page while its campaign runs.
"use strict";

const RELOAD_EVERY_MS = 30_000;
/** A reload waits until the reader has done nothing for this long. */
const QUIET_MS = 5_000;
const COPIED_MS = 2_000;
/** A row of which no more than this shows is not the one being read. */
const SLIVER_PX = 8;

const form = document.querySelector("form");
/** @type {(HTMLInputElement | HTMLSelectElement)[]} */
const fields = [...document.querySelectorAll("input"), ...document.querySelectorAll("select")];
/** @type {NodeListOf<HTMLDetailsElement>} */
const findings = document.querySelectorAll("#findings > details");

// The address is the one record of the filters, so that they can be shared, and Back undoes them.

/**
 * @param {HTMLDetailsElement} finding
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @returns {boolean}
 */
function passes(finding, { name, value }) {
  if (name !== "words") return finding.dataset[name]?.split("\n").includes(value) ?? false;
  const text = `${finding.firstElementChild?.textContent} ${finding.dataset.words}`.toLowerCase();
  return value.toLowerCase().split(" ").every((word) => text.includes(word));
}

function filter() {
  const set = fields.filter((field) => field.value);
  let shown = 0;
  for (const finding of findings) {
    finding.hidden = !set.every((field) => passes(finding, field));
    shown += Number(!finding.hidden);
  }
  for (const output of document.querySelectorAll("output")) output.value = `${shown} of ${findings.length}`;
  document.getElementById("nothing")?.toggleAttribute("hidden", shown > 0);
}

/** The address holds either filters or one name: an element's id, or else a word to search for. */
function followAddress() {
  const address = location.hash.slice(1);
  const named = document.getElementById(address);
  const wanted = new URLSearchParams(named || address.includes("=") ? address : `words=${address}`);
  for (const field of fields) {
    const value = wanted.get(field.name) ?? "";
    field.value = value;
    if (field instanceof HTMLSelectElement && field.value !== value) field.add(new Option(`${value} (0)`, value, false, true));
  }
  filter();
  if (named instanceof HTMLDetailsElement) named.open = true;
  named?.scrollIntoView();
}

/** @param {Event} event */
function writeAddress({ target }) {
  const before = new URLSearchParams(location.hash.slice(1));
  const wanted = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
  // A search is one step of the history, however many letters it has.
  const goesOn = target instanceof HTMLInputElement && before.has(target.name);
  history[goesOn ? "replaceState" : "pushState"](null, "", `#${wanted}`);
  filter();
}

/** @param {HTMLButtonElement} button */
async function copyReport(button) {
  const report = button.closest("details")?.querySelector("template")?.content.textContent ?? "";
  try {
    await navigator.clipboard.writeText(report);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard, so the report is offered for Ctrl-C.
    const block = button.parentElement?.querySelector("pre") ?? document.createElement("pre");
    block.textContent = report;
    button.after(block);
    getSelection()?.selectAllChildren(block);
    button.textContent = "Selected: press Ctrl-C";
  }
  setTimeout(() => (button.textContent = "Copy report"), COPIED_MS);
}

// A page opened from a file cannot fetch its new self, so it reloads, and puts the reader back.

/**
 * @typedef {object} Place
 * @property {Record<string, boolean>} open by the id of each folded part
 * @property {[string, string, number][]} lists each one's id, its first row in view, and where that row was
 * @property {number} scroll
 * @property {[string, number]} focus the id around the focused element, and its position within that
 * @property {[number, number]} caret
 */

/**
 * @param {Element} row
 * @param {Element} list
 * @returns {number} how far below the top of the list it starts
 */
function depth(row, list) {
  return row.getBoundingClientRect().top - list.getBoundingClientRect().top;
}

/** @returns {Place} */
function currentPlace() {
  const active = document.activeElement;
  const home = active?.closest("[id]");
  const words = document.querySelector("input");
  return {
    open: Object.fromEntries([...document.querySelectorAll("details")].map((part) => [part.id, part.open])),
    lists: [...document.querySelectorAll("[data-scrolls]")].map((list) => {
      // New findings may come in above, so a list is held by a row where its rows have ids.
      const rows = list.scrollTop > 0 ? [...list.querySelectorAll(":scope > [id]:not([hidden])")] : [];
      const row = rows.find((row) => depth(row, list) + row.clientHeight > SLIVER_PX);
      return [list.id, row?.id ?? "", row ? depth(row, list) : -list.scrollTop];
    }),
    scroll: scrollY,
    focus: [home?.id ?? "", [...(home?.querySelectorAll("*") ?? [])].findIndex((inner) => inner === active)],
    caret: [words?.selectionStart ?? 0, words?.selectionEnd ?? 0],
  };
}

/** @param {Place} place */
function returnTo({ open, lists, scroll, focus, caret }) {
  for (const part of document.querySelectorAll("details")) part.open = open[part.id] ?? part.open;
  const home = document.getElementById(focus[0]);
  const focused = home?.querySelectorAll("*")[focus[1]] ?? home;
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  if (focused instanceof HTMLInputElement) focused.setSelectionRange(...caret);
  for (const [listId, rowId, was] of lists) {
    const [list, row] = [document.getElementById(listId), document.getElementById(rowId)];
    if (list) list.scrollTop = (row ? list.scrollTop + depth(row, list) : 0) - was;
  }
  scrollTo(0, scroll);
}

function reloadWhenQuiet() {
  const loaded = Date.now();
  let touched = 0;
  for (const type of ["keydown", "pointerdown", "wheel", "touchmove"]) {
    addEventListener(type, () => (touched = Date.now()), { capture: true, passive: true });
  }
  setInterval(() => {
    const isInUse = Date.now() - touched < QUIET_MS || String(getSelection()) !== "";
    if (Date.now() - loaded < RELOAD_EVERY_MS || isInUse) return;
    history.replaceState(currentPlace(), "");
    location.reload();
  }, 1000);
}

for (const time of document.querySelectorAll("time")) {
  time.title = time.textContent ?? "";
  time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

// A campaign that is killed cannot say so on its page.
if (Date.now() > Date.parse(document.body.dataset.overdue ?? "")) {
  document.getElementById("overdue")?.removeAttribute("hidden");
  const state = document.getElementById("state");
  if (state) Object.assign(state, { textContent: "stopped", className: "tag killed" });
}

followAddress();
addEventListener("hashchange", followAddress);
form?.addEventListener("input", writeAddress);
form?.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) copyReport(target);
});
if (document.body.hasAttribute("data-running")) reloadWhenQuiet();

// This comes after the browser's own scrolling to the address.
addEventListener("load", () => {
  if (history.state) returnTo(history.state);
  history.replaceState(null, "");
});
