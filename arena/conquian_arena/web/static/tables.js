// Sorts and searches tables, and moves about the heat map.
// A live page calls Tables.prepare after each update.
"use strict";
const Tables = (() => {
  const collator = new Intl.Collator(undefined, { numeric: true });
  const orders = new Map(); // by a table's id: the column and direction that the reader chose

  function valueOf(cell) {
    const { value } = cell.dataset;
    if (value === undefined) return cell.querySelector("bdi").textContent;
    return value === "" ? null : Number(value);
  }

  function sort(table, column, direction) {
    const sign = direction === "ascending" ? 1 : -1;
    const rows = [...table.tBodies[0].rows].map((row) => [valueOf(row.cells[column]), row]);
    rows.sort(([a], [b]) => {
      if (a === null || b === null) return (a === null) - (b === null); // blanks go last
      return sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
    });
    table.tBodies[0].append(...rows.map(([, row]) => row));
    for (const heading of table.tHead.rows[0].cells) {
      heading.ariaSort = heading.cellIndex === column ? direction : null;
    }
    orders.set(table.id, [column, direction]);
  }

  function makeSortable(table) {
    for (const heading of table.querySelectorAll("[data-sort]")) {
      const button = document.createElement("button");
      button.type = "button";
      button.append(...heading.childNodes);
      heading.append(button);
      button.addEventListener("click", () => {
        const reverse = { ascending: "descending", descending: "ascending" }[heading.ariaSort];
        sort(table, heading.cellIndex, reverse ?? heading.dataset.sort);
      });
    }
    if (orders.has(table.id)) sort(table, ...orders.get(table.id));
  }

  const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

  // Thirty bots make nine hundred links, so the whole map is one stop of the Tab key.
  function makeNavigable(table) {
    const links = [...table.querySelectorAll("a")];
    let stop = table.querySelector("a.cell") ?? links[0];
    for (const link of links) link.tabIndex = link === stop ? 0 : -1;

    table.addEventListener("focusin", ({ target }) => {
      stop.tabIndex = -1;
      (stop = target).tabIndex = 0;
      describe(table, target);
    });
    table.addEventListener("mouseover", ({ target }) => describe(table, target));
    table.addEventListener("keydown", (event) => {
      if (!STEPS[event.key] || event.altKey || event.metaKey) return;
      event.preventDefault();
      const [down, across] = STEPS[event.key];
      let cell = event.target.closest("td, th");
      do cell = table.rows[cell.parentNode.rowIndex + down]?.cells[cell.cellIndex + across];
      while (cell && !cell.querySelector("a"));
      cell?.querySelector("a").focus();
    });
  }

  function describe(table, link) {
    if (!link.matches("a.cell")) return;
    const cell = link.parentNode;
    const headings = [cell.parentNode.cells[0], table.rows[0].cells[cell.cellIndex]];
    for (const lit of table.querySelectorAll(".lit")) lit.classList.remove("lit");
    for (const heading of headings) heading.classList.add("lit");
    const [bot, other] = headings.map((heading) =>
      Object.assign(document.createElement("bdi"), { textContent: heading.title }),
    );
    document.getElementById("readout").replaceChildren(bot, " against ", other, `: ${link.title}`);
  }

  // Letter case, accents and the signs between words are all ignored.
  const folded = (text) =>
    text
      .normalize("NFKD")
      .toLowerCase()
      .replace(/[\p{M}\s_.-]/gu, "");

  function makeSearchable(search) {
    const input = search.querySelector("input");
    const rows = () => [...document.getElementById(search.dataset.table).tBodies[0].rows];
    input.oninput = () => {
      const wanted = folded(input.value);
      const all = rows();
      for (const row of all) row.hidden = !folded(row.querySelector("bdi").textContent).includes(wanted);
      const found = all.filter((row) => !row.hidden).length;
      const words = wanted ? `${found || "None"} of ${all.length}` : "";
      const status = search.querySelector("[role=status]");
      if (status.textContent !== words) status.textContent = words; // or it is read aloud again
    };
    input.onkeydown = ({ key }) => {
      const found = rows().filter((row) => !row.hidden);
      if (key === "Enter" && found.length === 1) found[0].querySelector("a").click();
    };
    search.hidden = false;
    input.oninput();
  }

  // A phone draws no scroll bar, so nothing else would show that there are more columns.
  function hintAtMore(sheet) {
    const hint = sheet.previousElementSibling;
    hint.hidden = sheet.scrollWidth <= sheet.clientWidth + 1;
  }
  const sizes = new ResizeObserver((entries) => entries.forEach(({ target }) => hintAtMore(target)));

  function addHint(sheet) {
    const hint = document.createElement("p");
    sheet.before(Object.assign(hint, { className: "more", textContent: "Scroll sideways for more" }));
    hint.ariaHidden = "true";
    hintAtMore(sheet);
    sizes.observe(sheet);
  }

  // Or a narrow column would break student_bot_181 into student_bot_18 and 1.
  function breakAtUnderscores(name) {
    const parts = name.textContent.split(/(?<=_)/);
    if (parts.length === 1) return;
    name.replaceChildren(...parts.flatMap((part) => [part, document.createElement("wbr")]));
  }

  function prepare() {
    sizes.disconnect();
    document.querySelectorAll("main bdi").forEach(breakAtUnderscores);
    document.querySelectorAll("table.sortable").forEach(makeSortable);
    document.querySelectorAll("table.heat").forEach(makeNavigable);
    document.querySelectorAll("#search").forEach(makeSearchable);
    document.querySelectorAll(".sheet").forEach(addHint);
  }

  prepare();
  return { prepare };
})();
