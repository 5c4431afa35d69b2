// Runs before the report page's own script. It puts the page's clock and clipboard in the test's hands, and
// has the steps that the tests share.

let ahead = 0;
// A tab's name lasts from page to page, so it says how late each one is opened.
const opened = Date.now() + Number(window.name);
Date.now = () => opened + ahead;

/** @type {Function[]} */
const repeating = [];
/** @type {Function[]} */
const pending = [];
let clipboard = "";
Object.assign(window, {
  setInterval: (/** @type {Function} */ task) => repeating.push(task),
  setTimeout: (/** @type {Function} */ task) => pending.push(task),
});
if (navigator.clipboard) navigator.clipboard.writeText = async (text) => void (clipboard = text);

/** @param {number} seconds how far the clock moves before every timer fires */
function later(seconds) {
  ahead += 1000 * seconds;
  [...repeating, ...pending.splice(0)].forEach((task) => task());
}

/** @returns {Promise<unknown>} settles once the page has been laid out and drawn */
function drawn() {
  return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
}

/**
 * @param {string} selector
 * @returns {HTMLElement}
 */
function one(selector) {
  const element = document.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`there is no ${selector}`);
  return element;
}

/**
 * @param {string} selector
 * @param {string} [attribute] by default, their text
 * @returns {(string | null)[]}
 */
function all(selector, attribute) {
  return [...document.querySelectorAll(selector)].map((it) => (attribute ? it.getAttribute(attribute) : it.textContent));
}

/** @returns {(string | null)[]} the ids of the findings that pass the filters */
function listed() {
  return all("#findings > details:not([hidden])", "id");
}

/**
 * @param {string} name
 * @param {string} value
 * @returns {number} how many findings are then shown
 */
function choose(name, value) {
  const field = /** @type {HTMLSelectElement} */ (one(`[name=${name}]`));
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  return listed().length;
}

/**
 * @param {() => void} step one that changes the address
 * @returns {Promise<number>} how many findings are shown once the page has followed it
 */
function go(step) {
  return new Promise((resolve) => {
    addEventListener("hashchange", () => resolve(listed().length), { once: true });
    step();
  });
}

/** @returns {string[]} the numbers in view that are broken across lines */
function brokenNumbers() {
  const broken = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    if (text.parentElement?.closest("script, [hidden], details:not([open]) > :not(summary)")) continue;
    for (const { index = 0, 0: number } of text.textContent?.matchAll(/(?:(?<!\w)-)?\d[\w.]+/g) ?? []) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + number.length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(number);
    }
  }
  return broken;
}
