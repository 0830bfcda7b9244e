// A click on a heading sorts its table. Blank cells stay last in either direction.
for (const heading of document.querySelectorAll(".sortable th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.onclick = () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const getKey = (row) => {
      const cell = row.cells[heading.cellIndex];
      return cell.dataset.sort ?? cell.textContent.trim();
    };
    const compareKeys = (a, b) =>
      !a - !b || sign * (isNaN(a - b) ? a.localeCompare(b, "en", { numeric: true }) : a - b);
    body.append(...[...body.rows].sort((a, b) => compareKeys(getKey(a), getKey(b))));
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
  };
}
