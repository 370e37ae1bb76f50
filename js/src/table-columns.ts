import { chip, h, withCommas } from "./dom";
import { badge, VERDICTS } from "./modules";
import type { Page } from "./page";
import type { Cell, Column, TableBlock } from "./types";

/** A column with its data read from the slots. */
export interface Filled extends Column {
  values: Cell[];
  errors?: Cell[];
  fills?: string[];
  borderline?: boolean[];
  /** The value at which a bar is full. */
  scale: number;
}

const PADDING = 14;
const WIDEST_TEXT = 300;
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });
const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

export function fill({ session, modules }: Page, block: TableBlock, columns: Column[]): Filled[] {
  const read = <T>(slot?: string | null) => (slot ? session.read<T[]>(slot) : undefined);
  const names = read<string>(columns.find((column) => column.name === block.selects)?.cells);
  return columns.map((column) => {
    const values = read<Cell>(column.cells) ?? [];
    const errors = read<Cell>(column.error);
    const filled: Filled = { ...column, values, errors, fills: read(column.colours), scale: 0 };
    if (column.kind === "bar") {
      for (const value of [...values, ...(block.footer[column.name] ?? [])]) {
        filled.scale = Math.max(filled.scale, Math.abs(Number(value)));
      }
    } else if (column.kind === "evidence" && names) {
      const known = modules.all;
      filled.values = names.map((name) => known.get(name)?.verdict ?? null);
      filled.borderline = names.map((name) => known.get(name)?.borderline ?? false);
    }
    return filled;
  });
}

export function isNumeric({ kind }: Column): boolean {
  return ["number", "integer", "p", "bar"].includes(kind);
}

function format({ kind, digits }: Column, value: Cell | undefined): string {
  if (value == null) return "–";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number" || kind === "text") return String(value);
  if (kind === "integer") return withCommas(value);
  // A small number keeps its digits, unless it is a Z or the like that is shown to one decimal.
  const tiny = value !== 0 && Math.abs(value) < (kind === "p" ? 0.0001 : 10 ** -digits);
  const text =
    tiny && (kind === "p" || digits > 2)
      ? value.toExponential(1)
      : kind === "p"
        ? value.toPrecision(2)
        : value.toFixed(digits).replace(/^-([0.]*)$/, "$1");
  return text.replaceAll("-", "−");
}

/** Redraws a cell only if it would look different, so that a click in it is not lost. */
export function drawCell(cell: HTMLElement, column: Filled, row: number): void {
  const value = column.values[row];
  const text = format(column, value);
  const error = column.errors?.[row];
  const margin =
    error == null ? "" : `±${Math.max(Number(error), 0.01).toFixed(Number(error) < 0.095 ? 2 : 1)}`;
  const share = Math.round((200 * Math.abs(Number(value))) / (column.scale || 1)) / 2 || 0;
  const [colour, borderline] = [column.fills?.[row], column.borderline?.[row]];
  const look = [column.kind, text, margin, column.kind === "bar" && share, borderline].join();
  if (cell.dataset.look === look) return;
  cell.dataset.look = look;
  cell.title = isNumeric(column) || text.length < 16 ? "" : text;
  if (column.kind === "bar") {
    const bar = h("span", { class: "mp-bar", "data-negative": Number(value) < 0 });
    bar.style.setProperty("--share", `${share}%`);
    const extra = column.error && h("span", { class: "mp-margin" }, margin);
    const number = h("span", { class: "mp-value" }, text);
    cell.replaceChildren(h("span", { class: "mp-measure" }, bar, number, extra));
  } else if (value != null && ["verdict", "evidence"].includes(column.kind)) {
    cell.replaceChildren(badge(text, borderline));
  } else {
    cell.replaceChildren(...(colour && value != null ? [chip(colour)] : []), text);
  }
}

/** Measured from the data, since a table that draws only some rows cannot size itself. */
export function widthOf(column: Filled, font: string, footer: Cell[] = []): number {
  ruler.font = `600 13px ${font || "sans-serif"}`;
  const measure = (text: string) => Math.ceil(ruler.measureText(text).width);
  const heading = (measure(column.label) * 12) / 13 + 5;
  if (column.kind === "bar") return Math.max(heading, column.error ? 104 : 90) + PADDING;
  if (column.kind === "evidence") return 106 + PADDING;
  if (isNumeric(column)) return Math.max(heading, column.kind === "integer" ? 38 : 52) + PADDING;
  const longest = [...column.values, ...footer]
    .map((value) => String(value ?? ""))
    .reduce((a, b) => (b.length > a.length ? b : a), "");
  const extra = { module: 22, verdict: 28 }[column.kind as string] ?? 4;
  const most = column.kind === "module" ? WIDEST_TEXT / 2 : WIDEST_TEXT;
  return Math.max(heading, Math.min(measure(longest) + extra, most)) + PADDING;
}

/** The rows that contain every word of the filter, in order. What is missing always comes last. */
export function arrange(
  length: number,
  columns: Filled[],
  filter: string,
  by: Filled | undefined,
  descending: boolean,
): number[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const texts = columns.filter((column) => !["number", "p", "bar"].includes(column.kind));
  const has = (row: number, word: string) =>
    texts.some(({ values }) => `${values[row] ?? ""}`.toLowerCase().includes(word));
  const rows = Array.from({ length }, (_, row) => row).filter((row) =>
    words.every((word) => has(row, word)),
  );
  if (!by) return rows;
  const keys =
    by.kind === "evidence" ? by.values.map((one) => VERDICTS.indexOf(one as string)) : by.values;
  return rows.sort((first, second) => {
    const [a, b] = [keys[first], keys[second]];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    const order = typeof a === "string" ? collator.compare(a, String(b)) : Number(a) - Number(b);
    return descending ? -order : order;
  });
}

export function explanation({ label, meaning, formula }: Column): Node | null {
  if (!meaning && !formula) return null;
  const parts = [h("strong", {}, label), meaning && h("div", {}, meaning)];
  return h("div", {}, ...parts, formula && h("div", { class: "mp-formula" }, formula));
}
