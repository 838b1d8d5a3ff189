// Sorts, filters and zooms. Every figure is already in the page.
"use strict";

// Figures go from the largest down and names go up; a second click reverses that. Blanks stay last.
function sortBy(header) {
  const isText = header.classList.contains("text");
  const rises = header.ariaSort ? header.ariaSort === "descending" : isText;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.ariaSort = rises ? "ascending" : "descending";

  const names = new Intl.Collator("en", { numeric: true });
  const compare = (a, b) => (isText || isNaN(a - b) ? names.compare(a, b) : a - b);
  const body = header.closest("table").tBodies[0];
  const keyOf = (cell) => cell.dataset.n ?? cell.textContent.trim().replace(/%$/, "");
  const rows = [...body.rows].map((row) => ({ row, key: keyOf(row.cells[header.cellIndex]) }));
  rows.sort((a, b) => !a.key - !b.key || (rises ? 1 : -1) * compare(a.key, b.key));
  body.append(...rows.map(({ row }) => row));
}

function filterBy(search) {
  const wanted = search.value.toLowerCase();
  for (const row of search.closest(".table").querySelector("tbody").rows)
    row.hidden = ![...row.querySelectorAll(".text")].some((cell) => cell.textContent.toLowerCase().includes(wanted));
}

function zoomTo(chosen) {
  const get = (box, name) => Number(box.style.getPropertyValue(name));
  const flames = chosen.parentNode;
  const from = get(chosen, "--left");
  const span = get(chosen, "--width");
  flames.style.setProperty("--from", from);
  flames.style.setProperty("--span", span);
  // Boxes nest, so one is in view if the shorter of the two has its middle inside the other.
  for (const box of flames.children) {
    const width = get(box, "--width");
    box.hidden = Math.abs(get(box, "--left") + width / 2 - (from + span / 2)) > Math.max(width, span) / 2;
  }
}

// With Shift, all that is inside opens or closes too.
function toggleModule(button, withAllInside) {
  const depthOf = (row) => Number(row.style.getPropertyValue("--depth"));
  const chosen = button.closest("tr");
  button.ariaExpanded = button.ariaExpanded !== "true";
  let closedDepth = button.ariaExpanded === "true" ? Infinity : depthOf(chosen);
  for (let row = chosen.nextElementSibling; row && depthOf(row) > depthOf(chosen); row = row.nextElementSibling) {
    const toggle = row.querySelector("button");
    if (toggle && withAllInside) toggle.ariaExpanded = button.ariaExpanded;
    row.hidden = depthOf(row) > closedDepth;
    if (!row.hidden) closedDepth = toggle?.ariaExpanded === "true" ? Infinity : depthOf(row);
  }
}

function describe({ target }) {
  if (target.matches(".flames button")) {
    target.title = `${target.textContent}: ${target.dataset.time}`;
    target.parentNode.nextElementSibling.textContent = target.title;
  } else if (target.matches("td.text, .label") && target.scrollWidth > target.clientWidth) {
    target.title = target.textContent;
  }
}

document.addEventListener("click", ({ target, shiftKey }) => {
  if (target.closest(".table th")) sortBy(target.closest("th"));
  else if (target.matches(".tree button")) toggleModule(target, shiftKey);
  else if (target.matches(".flames button")) zoomTo(target);
});
document.addEventListener("input", ({ target }) => target.matches(".table input") && filterBy(target));
document.addEventListener("mouseover", describe);
document.addEventListener("focusin", describe);
