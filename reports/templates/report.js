// Filters the findings, copies their reports, and reloads the page while its campaign runs.
"use strict";

const RELOAD_AFTER_MS = 30_000;

const form = document.querySelector("form");
/** @type {NodeListOf<HTMLDetailsElement>} */
const findings = document.querySelectorAll("#findings > details");

/**
 * @param {HTMLDetailsElement} finding
 * @param {URLSearchParams} wanted
 * @returns {boolean}
 */
function isWanted(finding, wanted) {
  const text = `${finding.id} ${finding.firstElementChild?.textContent}`.toLowerCase();
  return [...wanted].every(([name, value]) =>
    name === "words"
      ? value.toLowerCase().split(" ").every((word) => text.includes(word))
      : finding.dataset[name]?.split(",").includes(value),
  );
}

/**
 * The filters are kept in the address, so that they last through a reload and can be shared.
 * @param {HTMLFormElement} filters
 */
function applyFilters(filters) {
  const wanted = new URLSearchParams();
  new FormData(filters).forEach((value, name) => value && wanted.set(name, String(value)));
  let shown = 0;
  for (const finding of findings) {
    finding.hidden = !isWanted(finding, wanted);
    shown += Number(!finding.hidden);
  }
  for (const output of filters.querySelectorAll("output")) output.value = `${shown} of ${findings.length}`;
  history.replaceState(null, "", `#${wanted}`);
}

/** @param {HTMLButtonElement} button */
async function copyReport(button) {
  const report = button.closest("details")?.querySelector("template")?.content.textContent ?? "";
  try {
    await navigator.clipboard.writeText(report);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard, so the report is offered for Ctrl-C.
    const block = document.createElement("pre");
    block.textContent = report;
    button.closest(".account")?.append(block);
    getSelection()?.selectAllChildren(block);
    button.textContent = "Selected: press Ctrl-C";
  }
}

if (form) {
  for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
    const field = form.elements.namedItem(name);
    if (field instanceof HTMLInputElement || field instanceof HTMLSelectElement) field.value = value;
  }
  applyFilters(form);
  form.addEventListener("input", () => applyFilters(form));
  form.addEventListener("submit", (event) => event.preventDefault());
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) copyReport(target);
});

if (document.body.hasAttribute("data-running")) {
  // Nobody wants the page to change under a finding that they are reading.
  setInterval(() => document.querySelector("#findings > [open]") || location.reload(), RELOAD_AFTER_MS);
}
