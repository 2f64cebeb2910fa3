"use strict";
// Searches and sorts the table. Without a script, the page shows all its rows.
{
  const ROWS_AT_FIRST = 100;
  const [search, status, more] = ["search", "status", "more"].map((id) => document.getElementById(id));
  const body = document.querySelector("tbody");
  const headings = [...document.querySelectorAll("th")];
  const isNumber = headings.map((heading) => heading.classList.contains("number"));
  const collator = new Intl.Collator(undefined, { numeric: true });
  const folded = (text) => text.normalize("NFKC").toLowerCase().replaceAll("ς", "σ");

  function valueOf(cell, column) {
    if (!isNumber[column]) return cell.textContent;
    const digits = cell.title || cell.textContent.replaceAll(",", "");
    // Counts past 2^53 would tie as Numbers.
    return /^-?\d+$/.test(digits) ? BigInt(digits) : digits ? Number(digits) : -Infinity;
  }

  const original = [...body.rows].map((element) => {
    const values = [...element.cells].map(valueOf);
    return { element, values, text: folded(values.filter((_, at) => !isNumber[at]).join(" ")) };
  });
  let rows = original;
  let most = ROWS_AT_FIRST;

  function show() {
    const wanted = folded(search.value);
    const found = rows.filter((row) => row.text.includes(wanted));
    body.replaceChildren(...found.slice(0, most).map((row) => row.element));
    const [shown, all] = [body.rows.length, found.length].map((n) => n.toLocaleString("en"));
    status.textContent = `Showing ${shown} of ${all}${wanted ? " that match" : ""}`;
    more.hidden = found.length <= most;
  }

  function sortBy(heading, column) {
    const before = heading.getAttribute("aria-sort");
    const falls = before ? before === "ascending" : isNumber[column];
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", falls ? "descending" : "ascending");
    const compare = isNumber[column] ? (a, b) => (a > b) - (a < b) : collator.compare;
    rows = [...original].sort((a, b) => compare(a.values[column], b.values[column]) * (falls ? -1 : 1));
    show();
  }

  headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(heading, column)));
  search.addEventListener("input", () => {
    most = ROWS_AT_FIRST;
    show();
  });
  more.addEventListener("click", () => {
    const firstNew = most;
    most *= 5;
    show();
    // The button may be gone now, and the keyboard should go on from the new rows.
    body.rows[firstNew].tabIndex = -1;
    body.rows[firstNew].focus();
  });
  document.querySelector(".tools").hidden = !rows.length;
  show();
}
