import { button, changeDetector, count, h, setAttributes, setText, withCommas } from "./dom";
import type { Page } from "./page";
import { grouped, popover } from "./popover";
import { TableBody } from "./table-body";
import { arrange, explanation, type Filled, fill, isNumeric, widthOf } from "./table-columns";
import type { Column, Part, TableBlock } from "./types";

const FILTERED_FROM = 8;

/** A table with its filter, column chooser and sorting. */
export class Table implements Part<TableBlock> {
  private title = h("span", { class: "mp-title" });
  private tally = h("span", { class: "mp-tally", role: "status" });
  private filter = h("input", { type: "search", name: "filter", autocomplete: "off" });
  private body: TableBody;
  private block!: TableBlock;
  private columns: Filled[] = [];
  private sort: { name: string; descending: boolean } | undefined;
  private font = "";
  private toggled = new Map<string, boolean>();
  private dataChanged = changeDetector();
  private headingsChanged = changeDetector();
  readonly el: HTMLElement;

  constructor(private page: Page) {
    this.body = new TableBody(page);
    const chooser = popover(page.root, "Columns", () => this.choices());
    const tools = [this.title, this.filter, this.tally, chooser.el];
    this.el = h("div", { class: "mp-table" }, h("div", { class: "mp-tools" }, ...tools));
    this.el.append(this.body.el);
    this.filter.addEventListener("input", () => {
      this.body.el.scrollTop = 0;
      this.update(this.block);
    });
  }

  update(block: TableBlock): void {
    this.block = block;
    this.sort ??= block.descendingBy ? { name: block.descendingBy, descending: true } : undefined;
    const { session, modules } = this.page;
    const declared = session.read<Column[]>(block.columns);
    const data = declared.flatMap(({ cells, error }) =>
      [cells, error].map((s) => s && session.read(s)),
    );
    const shown = declared.map((column) => this.isShown(column));
    const live = declared.some((column) => column.kind === "evidence") && modules.all;
    if (
      this.dataChanged(block, declared, live, `${shown}`, this.sort, this.filter.value, ...data)
    ) {
      this.columns = fill(this.page, block, declared);
      this.lay(this.columns.filter((column, index) => shown[index] && column.cells));
    }
    this.body.mark();
  }

  dispose(): void {
    this.body.dispose();
  }

  private lay(shown: Filled[]): void {
    const { block, sort } = this;
    const by = this.columns.find((column) => column.name === sort?.name);
    const descending = sort?.descending ?? false;
    const order = arrange(block.length, this.columns, this.filter.value, by, descending);
    const all = count(block.length, block.noun);
    setText(this.title, block.title);
    setText(
      this.tally,
      order.length < block.length ? `${withCommas(order.length)} of ${all}` : all,
    );
    setAttributes(this.el, { "data-name": block.name });
    const label = `Filter ${block.noun}`;
    const hidden = block.length < FILTERED_FROM && !this.filter.value;
    setAttributes(this.filter, { placeholder: label, "aria-label": label, hidden });

    if (this.headingsChanged(JSON.stringify(shown.map(({ name, label }) => [name, label])))) {
      this.body.headings.replaceChildren(...shown.map((column) => this.heading(column)));
    }
    this.font ||= getComputedStyle(this.page.root).fontFamily;
    const widths = shown.map((column) => widthOf(column, this.font, block.footer[column.name]));
    // Spare width goes to the bars, or else to all columns alike.
    this.body.table.style.minWidth = `${widths.reduce((sum, width) => sum + width, 0)}px`;
    const stretched = shown.findIndex((column) => column.kind === "bar");
    shown.forEach((column, index) => {
      const cell = this.body.headings.cells[index];
      cell.style.width = index === stretched ? "" : `${widths[index]}px`;
      const direction = descending ? "descending" : "ascending";
      setAttributes(cell, { "aria-sort": column === by ? direction : null });
    });
    this.body.show(block, this.columns, shown, order);
  }

  private heading(column: Column): HTMLElement {
    const { name } = column;
    const sorter = button(
      column.label,
      () => {
        const descending = this.sort?.name === name ? !this.sort.descending : column.kind === "bar";
        this.sort = { name, descending };
        this.body.el.scrollTop = 0;
        this.update(this.block);
      },
      "mp-sorter",
    );
    this.page.tooltip.explain(sorter, () => explanation(column));
    return h(
      "th",
      { scope: "col", "data-column": name, "data-numeric": isNumeric(column) },
      sorter,
    );
  }

  private isShown({ name, shown }: Column): boolean {
    const { chosenBy, selects } = this.block;
    if (name === selects) return true;
    const chosen = chosenBy && (this.page.session.values[chosenBy] as string[]);
    return chosen ? chosen.includes(name) || shown : (this.toggled.get(name) ?? shown);
  }

  private choices(): HTMLElement[] {
    const { session } = this.page;
    const { chosenBy, selects } = this.block;
    const carriers = Object.values(this.block.sets);
    const offered = this.columns.filter(({ name, shown }) => shown || !carriers.includes(name));
    const rows = offered.map((column): [string, HTMLElement] => {
      const box = h("input", { type: "checkbox", value: column.name });
      box.checked = this.isShown(column);
      const fixed = column.name === selects || (chosenBy !== null && column.shown);
      box.disabled = fixed || (Boolean(session.saved) && !column.cells);
      box.addEventListener("change", () => {
        if (chosenBy) {
          const others = (session.values[chosenBy] as string[]).filter((n) => n !== column.name);
          session.set({ [chosenBy]: box.checked ? [...others, column.name] : others });
        } else {
          this.toggled.set(column.name, box.checked);
          this.update(this.block);
        }
      });
      const row = h("label", { class: "mp-item", title: column.meaning }, box, column.label);
      return [column.group, row];
    });
    return grouped(rows);
  }
}
