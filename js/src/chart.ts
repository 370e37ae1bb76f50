import { type Item, parse, type Spec, View, Warn } from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { ChartInput } from "./chart-input";
import { changeDetector, download, h, same, setAttributes, setText } from "./dom";
import type { Page, Picture } from "./page";
import { LIGHT, type Theme } from "./theme";
import type { Cell, FigureBlock, Part, Row, Values } from "./types";

const PRINT_SCALE = 300 / 96;

/** Hosts a figure: compiles its definition once, and from then on swaps data and signals. */
export class Chart implements Part<FigureBlock>, Picture {
  private heading = h("div", { class: "mp-title" });
  private host = h("div", { class: "mp-plot" });
  private caption = h("figcaption", { class: "mp-caption" });
  private input: ChartInput;
  private observer = new ResizeObserver(([entry]) => this.resize(entry.contentRect.width));
  private view: View | undefined;
  private compiled: Spec = {};
  private specChanged = changeDetector();
  private tableChanged = new Map<string, ReturnType<typeof changeDetector>>();
  private tables = new Map<string, Row[]>();
  private signals: Values = {};
  private width = 0;
  private running = false;
  private failure = "";
  private block!: FigureBlock;
  readonly el: HTMLElement;

  constructor(private page: Page) {
    this.input = new ChartInput(page, this.host, this.tables);
    this.el = h("figure", { class: "mp-figure" }, this.heading, this.input.el, this.caption);
    // The only way for a browser test to find a mark on a canvas.
    Object.assign(this.el, { marks: () => this.input.marks() });
    this.observer.observe(this.host);
    page.pictures.add(this);
  }

  get title(): string {
    return this.block.title;
  }

  update(block: FigureBlock): void {
    this.block = block;
    this.el.style.maxWidth = `${block.maxWidth}px`;
    setAttributes(this.el, { "data-name": block.name, "aria-label": block.title });
    setAttributes(this.input.el, { "aria-label": `${block.title}. Arrow keys visit its marks.` });
    setText(this.heading, block.title);
    setText(this.caption, this.failure || block.description);
    // Until it has a width, which is at once unless the output is hidden.
    if (!this.width) this.page.drawing.add(this);
    else void this.draw();
  }

  dispose(): void {
    this.observer.disconnect();
    this.view?.finalize();
    this.width = 0;
    this.page.pictures.delete(this);
    this.page.drawing.delete(this);
  }

  /** As on screen, but always dark on white, and with its title. */
  async save(format: "svg" | "png"): Promise<void> {
    const title = { text: this.title, anchor: "start", color: LIGHT.ink, offset: 8 } as const;
    const spec = { ...this.compiled, title, background: LIGHT.paper };
    const view = new View(parse(spec), { renderer: "none" });
    for (const [name, rows] of this.tables) view.data(name, structuredClone(rows));
    for (const [name, value] of Object.entries(this.wantedSignals(LIGHT))) view.signal(name, value);
    await view.runAsync();
    const canvas = format === "png" && (await view.toCanvas(PRINT_SCALE));
    const content = canvas
      ? await new Promise<Blob>((resolve) => canvas.toBlob((blob) => resolve(blob as Blob)))
      : await view.toSVG();
    view.finalize();
    download(`${this.block.name}.${format}`, content);
  }

  private resize(width: number): void {
    if (width < 1 || Math.floor(width) === this.width) return;
    this.width = Math.floor(width);
    // Not inside the observer's callback: a change of height there is reported as an error.
    setTimeout(() => this.draw());
  }

  private async draw(): Promise<void> {
    if (this.running) return;
    this.running = true;
    try {
      // Vega must not be changed while it runs, so whatever arrives meanwhile waits its turn.
      while (this.width && this.applyChanges()) {
        this.page.drawing.add(this);
        await this.view?.runAsync();
      }
    } catch (error) {
      this.failure = `This figure could not be drawn: ${error}`;
      setText(this.caption, this.failure);
      console.error(error);
    } finally {
      this.running = false;
      if (this.page.drawing.delete(this)) this.page.showBusy();
    }
  }

  private applyChanges(): boolean {
    const { session, theme } = this.page;
    const spec = session.read<TopLevelSpec>(this.block.spec);
    let changed = this.specChanged(spec);
    if (changed) this.embed(spec);
    const view = this.view as View;
    for (const [name, slots] of Object.entries(this.block.tables)) {
      const columns = Object.values(slots).map((slot) => session.read<Cell[]>(slot));
      if (!this.tableChanged.get(name)?.(...columns)) continue;
      const rows = toRows(Object.keys(slots), columns);
      this.tables.set(name, rows);
      view.data(name, rows).resize();
      changed = true;
    }
    for (const [name, value] of Object.entries(this.wantedSignals(theme))) {
      if (name in this.signals && same(this.signals[name], value)) continue;
      this.signals[name] = value;
      view.signal(name, value);
      changed = true;
    }
    return changed;
  }

  private embed(spec: TopLevelSpec): void {
    this.view?.finalize();
    this.compiled = compile({ ...spec, width: this.width } as TopLevelSpec).spec;
    this.failure = "";
    this.signals = {};
    this.tables.clear();
    this.tableChanged = new Map(this.compiled.data?.map(({ name }) => [name, changeDetector()]));
    this.view = new View(parse(this.compiled), {
      container: this.host,
      renderer: this.block.renderer,
      logLevel: Warn,
      hover: true,
      tooltip: (_: unknown, event: MouseEvent | null, __: Item, value: unknown) =>
        this.page.tooltip.show(value, event?.clientX ?? 0, event?.clientY ?? 0),
    });
    // Vega would set the cursor of the whole page.
    this.view.globalCursor(false);
    const brushes = this.compiled.signals?.some(({ name }) => name === "brush") ?? false;
    this.input.listen(this.view, brushes);
  }

  private wantedSignals({ ink, paper }: Theme): Values {
    const { session, hovered } = this.page;
    const [low, high] = session.values.cutoffs as number[];
    const settings = Object.entries(session.values).filter(([, value]) => value !== null);
    const all: Values = {
      ...session.read<Values>(this.block.signals),
      ...Object.fromEntries(settings),
      ...{ hovered, ink, paper, cutoff_low: low, cutoff_high: high },
    };
    const names = this.compiled.signals?.map(({ name }) => name).filter((name) => name in all);
    return { ...Object.fromEntries(names?.map((n) => [n, all[n]]) ?? []), width: this.width };
  }
}

function toRows(fields: string[], columns: Cell[][]): Row[] {
  return (columns[0] ?? []).map((_, index) => {
    const row: Row = {};
    for (let i = 0; i < fields.length; i += 1) row[fields[i]] = columns[i][index];
    return row;
  });
}
