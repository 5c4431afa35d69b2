// Uses the report page as a reader would, and replaces its body with what was seen, as JSON.

/**
 * @param {string} name
 * @param {string} value
 * @returns {number} how many findings are then shown
 */
function choose(name, value) {
  const field = /** @type {HTMLSelectElement} */ (document.querySelector(`[name=${name}]`));
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  return document.querySelectorAll("#findings > details:not([hidden])").length;
}

addEventListener("load", () => {
  const first = /** @type {HTMLDetailsElement} */ (document.querySelector("#findings > details"));
  let copied = "";
  navigator.clipboard.writeText = async (text) => void (copied = text);
  first.open = true;
  first.querySelector("button")?.click();
  const seen = {
    first: first.id,
    kernel: first.querySelector("pre")?.textContent,
    cells: [...first.querySelectorAll("td")].map((cell) => cell.textContent),
    copied,
    injected: document.body.hasAttribute("data-injected"),
    elements: ["script", "img"].map((name) => document.querySelectorAll(name).length),
    heat: document.querySelector(".heat td")?.textContent,
    never: document.querySelector(".coverage .quiet")?.textContent,
    shown: [choose("target", "b-2.0"), choose("verdict", "crash"), choose("mark", "filed"), choose("words", "FAULT 4950")],
    address: location.hash.split("&"),
  };
  document.body.textContent = JSON.stringify(seen);
});
