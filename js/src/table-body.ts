import { changeDetector, h, same, setAttributes, uniqueId } from "./dom";
import type { Page } from "./page";
import { drawCell, type Filled, isNumeric } from "./table-columns";
import type { Cell, TableBlock } from "./types";

const ROW = 26;
const HEADING = 30;
const ALL_DRAWN_UP_TO = 60;
const SPARE_ROWS = 8;

/** The rows of a table, of which only those near the window exist, and the selection in them. */
export class TableBody {
  readonly headings = h("tr");
  private above = h("tbody", { class: "mp-spacer", "aria-hidden": true }, h("tr"));
  private body = h("tbody");
  private below = h("tbody", { class: "mp-spacer", "aria-hidden": true }, h("tr"));
  private foot = h("tfoot");
  private nothing = h("div", { class: "mp-nothing" });
  readonly table = h("table", { role: "grid", tabindex: 0 });
  readonly el = h("div", { class: "mp-scroller", tabindex: -1 }, this.table, this.nothing);
  private observer = new ResizeObserver(([entry]) => {
    // A table that has been off the page is back at its top, and no event says so.
    [this.height, this.top] = [entry.contentRect.height, this.el.scrollTop];
    if (this.order.length > ALL_DRAWN_UP_TO) this.draw();
  });
  private id = uniqueId();
  private block!: TableBlock;
  private columns: Filled[] = [];
  private shown: Filled[] = [];
  private order: number[] = [];
  private height = 400;
  private top = 0;
  private first = 0;
  /** Rows of the data: the one with the keyboard's cursor, and where a range starts. */
  private active = -1;
  private anchor = -1;
  private targetChanged = changeDetector();

  constructor(private page: Page) {
    this.table.append(h("thead", {}, this.headings), this.above, this.body, this.below, this.foot);
    this.observer.observe(this.el);
    this.el.addEventListener("scroll", () => {
      this.top = this.el.scrollTop;
      setAttributes(this.el, { "data-scrolled": this.el.scrollLeft > 0 });
      if (this.order.length > ALL_DRAWN_UP_TO) this.draw();
    });
    this.table.addEventListener("keydown", (event) => this.press(event));
    this.body.addEventListener("click", (event) => {
      this.choose(this.rowAt(event), event.shiftKey, event.ctrlKey || event.metaKey);
    });
    // A shift-click would also select the text between the two rows.
    this.body.addEventListener("mousedown", (event) => event.shiftKey && event.preventDefault());
    this.body.addEventListener("pointerover", (event) => {
      page.hover((this.cell(this.block.selects, this.rowAt(event)) as string) ?? null);
    });
    this.body.addEventListener("pointerleave", () => page.hover(null));
  }

  dispose(): void {
    this.observer.disconnect();
  }

  show(block: TableBlock, columns: Filled[], shown: Filled[], order: number[]): void {
    if (this.top && block.length !== this.block.length) this.el.scrollTop = 0;
    Object.assign(this, { block, columns, shown, order });
    const footers = Object.values(block.footer)[0]?.length ?? 0;
    const rows = Math.max(Math.min(block.rows, block.length), 2) + footers;
    this.el.style.setProperty("--height", `${HEADING + rows * ROW + 2}px`);
    this.el.style.setProperty("--full", `${HEADING + (block.length + footers) * ROW + 2}px`);
    this.nothing.textContent = order.length
      ? ""
      : `No ${block.noun}${block.length ? " match" : ""}.`;
    setAttributes(this.table, {
      "aria-label": block.title || block.noun,
      "aria-rowcount": order.length + footers + 1,
      "aria-multiselectable": Boolean(block.selects),
      "data-clickable": Boolean(block.selects || block.finds || Object.keys(block.sets).length),
    });
    const apart = shown.map((column) => ({
      ...column,
      kind: column.kind === "evidence" ? "text" : column.kind,
      values: block.footer[column.name] ?? [],
      errors: block.footer[`${column.name}_se`],
      fills: undefined,
    })) as Filled[];
    drawRows(this.foot, apart, [...Array(footers).keys()]);
    [...this.foot.rows].forEach((row, index) => {
      row.title = String(block.footer.note?.[index] ?? "");
    });
    this.draw();
  }

  /** Show the selection and the hover, and bring a newly selected row into view. */
  mark(): void {
    const { selects, finds, sets } = this.block;
    const { selected, values } = this.page.session;
    const [key, target] = selects ? [selects, selected.at(-1)] : [finds, values.gene];
    const keys = this.columns.find((column) => column.name === key)?.values;
    if (
      this.targetChanged(target, selects ? null : keys) &&
      this.cell(key, this.active) !== target
    ) {
      this.active = this.anchor = keys?.indexOf(target as Cell) ?? -1;
      if (this.active >= 0) requestAnimationFrame(() => this.reveal(this.active));
    }
    const chosen = new Set<unknown>(selects ? selected : [target]);
    const settings = Object.entries(sets);
    [...this.body.rows].forEach((element, index) => {
      const row = this.order[this.first + index];
      const name = this.cell(key, row);
      const isSet = settings.every(([setting, column]) =>
        same(values[setting], this.cell(column, row)),
      );
      setAttributes(element, {
        id: `${this.id}-${row}`,
        "aria-rowindex": this.first + index + 2,
        "aria-selected": key ? chosen.has(name) : settings.length > 0 && isSet,
        "data-module": selects && String(name),
        "data-hovered": Boolean(selects) && name === this.page.hovered,
        "data-active": row === this.active,
      });
    });
    const cursor = this.active < 0 ? null : `${this.id}-${this.active}`;
    setAttributes(this.table, { "aria-activedescendant": cursor });
  }

  private draw(): void {
    const total = this.order.length;
    const window = Math.ceil(this.height / ROW) + 2 * SPARE_ROWS;
    const size = total > ALL_DRAWN_UP_TO ? Math.min(window, total) : total;
    this.first = Math.max(Math.min(Math.floor(this.top / ROW) - SPARE_ROWS, total - size), 0);
    this.above.rows[0].style.height = `${this.first * ROW}px`;
    this.below.rows[0].style.height = `${(total - this.first - size) * ROW}px`;
    drawRows(this.body, this.shown, this.order.slice(this.first, this.first + size));
    this.mark();
  }

  private cell(name: string | null, row: number): Cell | undefined {
    return this.columns.find((column) => column.name === name)?.values[row];
  }

  private rowAt(event: Event): number {
    const element = (event.target as Element).closest("tr");
    return element ? this.order[this.first + element.sectionRowIndex] : -1;
  }

  private reveal(row: number): void {
    const place = this.order.indexOf(row) * ROW;
    if (place < 0) return;
    const window = this.el.clientHeight - HEADING - this.foot.offsetHeight;
    this.el.scrollTop = Math.min(Math.max(this.el.scrollTop, place + ROW - window), place);
  }

  private choose(row: number, extend: boolean, toggle: boolean): void {
    if (row < 0) return;
    const { selects, finds, sets } = this.block;
    const settings = Object.entries({ ...sets, ...(finds && { gene: finds }) });
    const also = Object.fromEntries(settings.map(([name, from]) => [name, this.cell(from, row)]));
    this.active = row;
    if (!extend || !this.order.includes(this.anchor)) this.anchor = row;
    const [from, to] = [this.order.indexOf(this.anchor), this.order.indexOf(row)];
    const range = this.order.slice(Math.min(from, to), Math.max(from, to) + 1);
    if (selects) this.select(from > to ? range.reverse() : range, toggle, also);
    else if (settings.length) this.page.session.set(also);
    this.mark();
  }

  private select(rows: number[], toggle = false, also = {}): void {
    const names = rows.map((row) => String(this.cell(this.block.selects, row)));
    this.page.select(names, { toggle, also });
  }

  private press(event: KeyboardEvent): void {
    if (event.target !== this.table || !this.order.length) return;
    const command = event.ctrlKey || event.metaKey;
    const last = this.order.length - 1;
    const screen = Math.max(Math.floor(this.height / ROW) - 3, 1);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: screen, PageUp: -screen };
    const step = { ...steps, End: last + 1, Home: -last - 1 }[event.key];
    if (step) {
      const place = this.order.indexOf(this.active) + step;
      this.active = this.order[Math.max(Math.min(place, last), 0)];
      this.reveal(this.active);
      if (command) this.mark();
      else this.choose(this.active, event.shiftKey, false);
    } else if (event.key === " " || event.key === "Enter") {
      this.choose(this.active < 0 ? this.order[0] : this.active, false, event.key === " ");
    } else if (event.key === "a" && command && this.block.selects) {
      this.select(this.order);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }
}

function drawRows(section: HTMLTableSectionElement, columns: Filled[], rows: number[]): void {
  while (section.rows.length > rows.length) section.deleteRow(-1);
  rows.forEach((row, index) => {
    const element = section.rows[index] ?? section.insertRow();
    while (element.cells.length > columns.length) element.deleteCell(-1);
    columns.forEach((column, place) => {
      const cell = element.cells[place] ?? element.insertCell();
      setAttributes(cell, { "data-column": column.name, "data-numeric": isNumeric(column) });
      drawCell(cell, column, row);
    });
  });
}
