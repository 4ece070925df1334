// @ts-check
"use strict";

/**
 * Returns the descendants of root that match selector.
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
const queryAll = (root, selector) => [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector))];

/** @type {(button: Element) => boolean} */
const isPressed = (button) => button.getAttribute("aria-pressed") === "true";

/**
 * Returns the number in a numeric cell, the text of any other cell, or null if cell is empty.
 * @param {HTMLTableCellElement} cell
 * @returns {number | string | null}
 */
function getSortKey(cell) {
  const text = cell.textContent?.trim() ?? "";
  if (text === "") return null;
  if (!cell.classList.contains("number")) return text;
  return parseFloat(cell.dataset.order ?? text.replace(/^[±σ ]+|,/g, "")) || 0;
}

/**
 * Adds filtering, sorting and row expansion to the table in root. Each row is one tbody element.
 * @param {HTMLElement} root
 */
function initializeTable(root) {
  const table = /** @type {HTMLTableElement} */ (root.querySelector("table"));
  const search = root.querySelector("input");
  const status = root.querySelector("output");
  const [showAllButton] = queryAll(root, ".more");
  const groupButtons = queryAll(root, ".filters button");
  const rows = [...table.tBodies].map((body) => ({ body, text: "" }));
  let sortedRows = rows;
  const initialRowCount = rows.filter((row) => !row.body.hidden).length;
  let pageSize = Number(root.dataset.most);

  function updateVisibility() {
    const searchTerms = (search?.value ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const selectedGroups = groupButtons.filter(isPressed).map((button) => button.getAttribute("value"));
    const limit = searchTerms.length + selectedGroups.length === 0 && sortedRows === rows && pageSize < Infinity ? initialRowCount : pageSize;
    let matchCount = 0;
    for (const row of sortedRows) {
      row.text ||= [...row.body.rows[0].cells].filter((cell) => !cell.matches(".number, .picture")).map((cell) => cell.textContent).join(" ").toLowerCase();
      const isMatch = (selectedGroups.length === 0 || selectedGroups.includes(row.body.dataset.group ?? "")) && searchTerms.every((term) => row.text.includes(term));
      row.body.hidden = !isMatch || ++matchCount > limit;
    }
    if (status) status.value = matchCount === rows.length ? "" : `${matchCount.toLocaleString("en")} of ${rows.length.toLocaleString("en")} match`;
    if (showAllButton) {
      showAllButton.hidden = matchCount <= limit;
      showAllButton.textContent = `Show all ${matchCount.toLocaleString("en")}`;
    }
  }

  /**
   * Advances the column of heading to its next sort direction; the third restores the initial order.
   * Empty cells sort last.
   * @param {HTMLTableCellElement} heading
   */
  function sortByColumn(heading) {
    const cycle = heading.classList.contains("number") ? [null, "descending", "ascending"] : [null, "ascending", "descending"];
    const direction = cycle[(cycle.indexOf(heading.ariaSort) + 1) % cycle.length];
    for (const other of queryAll(table, "[aria-sort]")) other.ariaSort = null;
    heading.ariaSort = direction;

    const collator = new Intl.Collator("en", { numeric: true });
    const sign = direction === "ascending" ? 1 : -1;
    const keyed = rows.map((row) => ({ row, key: getSortKey(row.body.rows[0].cells[heading.cellIndex]) }));
    if (direction) {
      keyed.sort(({ key: a }, { key: b }) => {
        if (a === null || b === null) return Number(a === null) - Number(b === null);
        return sign * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(`${a}`, `${b}`));
      });
    }
    sortedRows = direction ? keyed.map(({ row }) => row) : rows;
    for (const row of sortedRows) table.append(row.body);
    updateVisibility();
  }

  search?.addEventListener("input", updateVisibility);
  for (const button of groupButtons) {
    button.addEventListener("click", () => {
      button.ariaPressed = `${!isPressed(button)}`;
      updateVisibility();
    });
  }
  showAllButton?.addEventListener("click", () => {
    pageSize = Infinity;
    updateVisibility();
    // The focused button is now hidden, so move the keyboard focus to the table.
    table.tabIndex = -1;
    table.focus({ preventScroll: true });
  });
  table.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    const heading = /** @type {HTMLTableCellElement | null | undefined} */ (target.closest("thead button")?.parentElement);
    if (heading) return sortByColumn(heading);
    const toggle = target.closest("tr")?.querySelector("[aria-expanded]");
    const isSelectingText = !target.closest("button") && getSelection()?.isCollapsed === false;
    if (!toggle || isSelectingText) return;
    setExpanded(toggle, toggle.ariaExpanded !== "true");
  });
  for (const toggle of queryAll(table, "[aria-expanded=true]")) setExpanded(toggle, true);
}

/**
 * Shows or hides the charts of the row that contains toggle. Their markup stays unparsed in a
 * noscript element until the first call.
 * @param {Element} toggle
 * @param {boolean} isExpanded
 */
function setExpanded(toggle, isExpanded) {
  const [details] = queryAll(/** @type {Element} */ (toggle.closest("tbody")), ".details");
  for (const noscript of queryAll(details, "noscript")) noscript.outerHTML = noscript.textContent ?? "";
  details.hidden = !isExpanded;
  toggle.ariaExpanded = `${isExpanded}`;
}

/**
 * One frame of a flame graph. x and width are percentages of the root frame's width.
 * @typedef {{element: HTMLElement, x: number, width: number, depth: number, label: Element, name: string}} Frame
 */

/**
 * Shortens the function name to maxLength characters, removing its package first.
 * @param {string} name
 * @param {number} maxLength
 */
function truncateName(name, maxLength) {
  if (name.length <= maxLength) return name;
  const unqualified = name.slice(name.indexOf(".") + 1);
  if (unqualified.length <= maxLength) return unqualified;
  return maxLength < 4 ? "" : `${unqualified.slice(0, maxLength - 1)}…`;
}

/**
 * Adds zooming and arrow-key navigation to the flame graph in figure.
 * @param {HTMLElement} figure
 */
function initializeFlameGraph(figure) {
  const [readout] = queryAll(figure, ".readout");
  /** @type {Frame[]} In depth-first order. */
  const frames = queryAll(figure, "[role=treeitem]").map((element) => ({
    element,
    x: parseFloat(element.getAttribute("x") ?? ""),
    width: parseFloat(element.getAttribute("width") ?? ""),
    depth: Number(element.getAttribute("aria-level")),
    label: /** @type {Element} */ (element.lastElementChild),
    name: element.lastElementChild?.textContent ?? "",
  }));
  let zoomedFrame = frames[0];

  /** @param {Frame} target */
  function zoomTo(target) {
    const [padding, characterWidth] = [10, 6.7];
    zoomedFrame = target;
    const figureWidth = figure.clientWidth;
    for (const frame of frames) {
      const left = Math.max(frame.x, target.x);
      const fraction = (Math.min(frame.x + frame.width, target.x + target.width) - left) / target.width;
      // Every frame is at least 0.2% wide, so a smaller overlap is a rounding error.
      frame.element.classList.toggle("outside", fraction * target.width < 0.01);
      const maxLength = Math.floor((fraction * figureWidth - padding) / characterWidth);
      frame.label.textContent = truncateName(frame.name, maxLength);
      frame.element.setAttribute("x", `${(100 * (left - target.x)) / target.width}%`);
      frame.element.setAttribute("width", `${100 * Math.max(fraction, 0)}%`);
    }
  }

  /**
   * Applies key to the frame current. Returns the frame to focus, or undefined if key has no action.
   * @param {Frame} current
   * @param {string} key
   * @returns {Frame | undefined}
   */
  function handleKey(current, key) {
    const visible = frames.filter((frame) => !frame.element.classList.contains("outside"));
    const index = visible.indexOf(current);
    const [before, after] = [visible.slice(0, index).reverse(), visible.slice(index + 1)];
    switch (key) {
      case "ArrowUp": return before.find((frame) => frame.depth < current.depth) ?? current;
      case "ArrowDown": return after[0]?.depth > current.depth ? after[0] : current;
      case "ArrowLeft": return before.find((frame) => frame.depth === current.depth) ?? current;
      case "ArrowRight": return after.find((frame) => frame.depth === current.depth) ?? current;
      case "Enter": case " ": zoomTo(current); return current;
      case "Escape": zoomTo(frames[0]); return current;
    }
    return undefined;
  }

  /** @param {Frame} frame */
  function showDetails(frame) {
    readout.textContent = frame.element.querySelector("title")?.textContent ?? "";
  }

  for (const frame of frames) {
    frame.element.addEventListener("click", () => zoomTo(frame === zoomedFrame ? frames[0] : frame));
    frame.element.addEventListener("pointerenter", () => showDetails(frame));
    frame.element.addEventListener("focus", () => {
      for (const other of frames) other.element.tabIndex = other === frame ? 0 : -1;
      showDetails(frame);
    });
    frame.element.addEventListener("keydown", (event) => {
      const next = handleKey(frame, event.key);
      if (!next) return;
      event.preventDefault();
      next.element.focus();
    });
  }
  showDetails(frames[0]);
  new ResizeObserver(() => zoomTo(zoomedFrame)).observe(figure);
}

/**
 * Adds zooming to the timeline in figure. Zooming preserves the time at the left edge.
 * @param {HTMLElement} figure
 */
function initializeTimeline(figure) {
  const [viewport] = queryAll(figure, ".sheet");
  const buttons = queryAll(figure, ".filters button");
  for (const button of buttons) {
    button.addEventListener("click", () => {
      const scrollFraction = viewport.scrollLeft / viewport.scrollWidth;
      figure.dataset.zoom = button.getAttribute("value") ?? "1";
      for (const other of buttons) other.ariaPressed = `${other === button}`;
      viewport.scrollLeft = scrollFraction * viewport.scrollWidth;
    });
  }
}

queryAll(document, ".table").forEach(initializeTable);
queryAll(document, ".flame").forEach(initializeFlameGraph);
queryAll(document, ".timeline").forEach(initializeTimeline);
