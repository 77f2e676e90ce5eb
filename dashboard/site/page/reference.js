const container = document.getElementById("reference");
window.Scalar.createApiReference(container, JSON.parse(container.dataset.configuration));

/** Faults of accessibility in Scalar's markup, each with the attribute to set, or with `null` to remove. */
const REPAIRS = [
  ["button[aria-selected]:not([role])", "aria-selected", null],
  ["button[role=search]:not([aria-label])", "aria-label", "Search"],
  ["button.scalar-code-copy:not([aria-label])", "aria-label", "Copy"],
  ["button.show-more[aria-label]", "aria-label", null],
  ["ul.endpoints:not([tabindex])", "tabindex", "0"],
];

new MutationObserver(() => {
  for (const [selector, name, value] of REPAIRS) {
    for (const element of container.querySelectorAll(selector)) {
      if (value === null) element.removeAttribute(name);
      else element.setAttribute(name, value);
    }
  }
}).observe(container, { subtree: true, childList: true, attributeFilter: ["aria-selected"] });
