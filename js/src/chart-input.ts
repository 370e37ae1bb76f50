import type { View } from "vega";
import { h, same } from "./dom";
import type { Page } from "./page";
import type { Row, Values } from "./types";

interface SceneItem {
  datum?: Row;
  tooltip?: unknown;
  items?: SceneItem[];
  marktype?: string;
  x?: number;
  y?: number;
  bounds: { x1: number; y1: number; x2: number; y2: number };
}
interface Mark {
  datum?: Row;
  tooltip: unknown;
  x: number;
  y: number;
}

const DRAG_PIXELS = 4;
const DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** What the pointer and the keyboard do in a chart. A mark's datum says what a click on it means. */
export class ChartInput {
  private ring = h("div", { class: "mp-ring", hidden: true });
  private view: View | undefined;
  private focused: Mark | undefined;
  private pressed = { x: 0, y: 0 };
  readonly el: HTMLElement;

  constructor(
    private page: Page,
    host: HTMLElement,
    private tables: Map<string, Row[]>,
  ) {
    this.el = h("div", { class: "mp-chart", tabindex: 0, role: "application" }, host, this.ring);
    this.el.addEventListener("keydown", (event) => this.press(event));
    this.el.addEventListener("pointerdown", ({ x, y }) => {
      this.pressed = { x, y };
    });
    for (const event of ["blur", "pointerleave"]) this.el.addEventListener(event, this.leave);
  }

  listen(view: View, brushes: boolean): void {
    this.view = view;
    view.addEventListener("pointermove", (_, item) => this.hover(item?.datum));
    view.addEventListener("click", (event, item) => {
      const click = event as MouseEvent;
      if (Math.hypot(click.x - this.pressed.x, click.y - this.pressed.y) > DRAG_PIXELS) return;
      if (!this.activate(item?.datum, click) && brushes) this.page.select([]);
    });
    if (!brushes) return;
    view.addSignalListener("brush", (_, extents) => this.brush(extents));
    // The selection is what lasts; a box left behind would soon disagree with it.
    this.el.onpointerdown = () => {
      const clear = () => view.signal("brush_x", [0, 0]).signal("brush_y", [0, 0]).runAsync();
      window.addEventListener("pointerup", () => setTimeout(clear), { once: true });
    };
  }

  private leave = (): void => {
    this.ring.hidden = true;
    this.page.tooltip.hide();
    this.page.hover(null);
  };

  private hover(datum: Row | undefined): void {
    this.page.hover(typeof datum?.module === "string" ? datum.module : null);
  }

  private activate(datum: Row = {}, event: MouseEvent | KeyboardEvent): boolean {
    const also: Values = {};
    for (const [field, value] of Object.entries(datum)) {
      const name = ["beta", "gene"].includes(field) ? field : field.match(/^set_(.+)/)?.[1];
      if (!name || value == null) continue;
      if (this.page.session.canSet(name)) also[name] = value;
      // In a saved page, another cohort's module must not pass for this one's of the same name.
      else if (field !== name && !same(value, this.page.session.values[name])) return true;
    }
    const modules = [datum.module, datum.module_b].filter((name) => typeof name === "string");
    const toggle = event.shiftKey || event.ctrlKey || event.metaKey;
    if (modules.length) this.page.select(modules, { toggle, also });
    else if (Object.keys(also).length) this.page.session.set(also);
    else return false;
    return true;
  }

  private brush(extents: Record<string, number[]>): void {
    const ranges = Object.entries(extents ?? {});
    if (!ranges.length) return;
    const inside = (row: Row) =>
      typeof row.module === "string" &&
      ranges.every(([field, ends]) => {
        const value = row[field];
        return typeof value === "number" && (value - ends[0]) * (value - ends[1]) <= 0;
      });
    const rows = [...this.tables.values()].flat().filter(inside);
    const modules = [...new Set(rows.map((row) => row.module as string))];
    if (same(modules, this.page.session.selected)) return;
    // Not while Vega is still evaluating the drag.
    setTimeout(() => this.page.select(modules));
  }

  private press(event: KeyboardEvent): void {
    const direction = DIRECTIONS[event.key];
    if (direction) this.move(direction);
    else if (["Enter", " "].includes(event.key)) this.activate(this.focused?.datum, event);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** The marks that have something to say, with their middles in the viewport. */
  marks(): Mark[] {
    if (!this.view) return [];
    const { root } = this.view.scenegraph() as unknown as { root: SceneItem };
    const [left, top] = this.view.origin();
    const padding = this.view.padding() as { left: number; top: number };
    const frame = this.el.getBoundingClientRect();
    return [...marksOf(root, frame.left + padding.left + left, frame.top + padding.top + top)];
  }

  /** Go to the nearest mark in that direction. */
  private move([dx, dy]: [number, number]): void {
    const frame = this.el.getBoundingClientRect();
    const from = this.ring.hidden ? undefined : this.focused;
    const cost = (mark: Mark) => {
      if (!from) return mark.x + mark.y / 1000;
      const [x, y] = [mark.x - frame.left - from.x, mark.y - frame.top - from.y];
      const along = x * dx + y * dy;
      return along > 0.01 ? along + Math.abs(dx ? y : x) / 100 : Number.POSITIVE_INFINITY;
    };
    let next: Mark | undefined;
    for (const mark of this.marks()) {
      if (cost(mark) < (next ? cost(next) : Number.POSITIVE_INFINITY)) next = mark;
    }
    if (!next) return;
    this.focused = { ...next, x: next.x - frame.left, y: next.y - frame.top };
    this.ring.hidden = false;
    this.ring.style.translate = `${this.focused.x}px ${this.focused.y}px`;
    this.page.tooltip.show(next.tooltip, next.x, next.y);
    this.hover(next.datum);
  }
}

function* marksOf(mark: SceneItem, left: number, top: number): Generator<Mark> {
  for (const item of mark.items ?? []) {
    if (mark.marktype === "group") {
      for (const child of item.items ?? []) {
        yield* marksOf(child, left + (item.x ?? 0), top + (item.y ?? 0));
      }
    } else if (item.tooltip) {
      const { x1, y1, x2, y2 } = item.bounds;
      yield {
        datum: item.datum,
        tooltip: item.tooltip,
        x: left + (x1 + x2) / 2,
        y: top + (y1 + y2) / 2,
      };
    }
  }
}
