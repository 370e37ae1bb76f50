import { Modules } from "./modules";
import { Session } from "./session";
import { hostTheme } from "./theme";
import { Tooltip } from "./tooltip";
import type { Model, Values } from "./types";

export interface Picture {
  el: HTMLElement;
  title: string;
  save(format: "svg" | "png"): Promise<void>;
}

/** What all the parts of one widget share. */
export class Page {
  readonly session: Session;
  readonly modules: Modules;
  readonly tooltip: Tooltip;
  readonly pictures = new Set<Picture>();
  /** Charts that are still drawing. */
  readonly drawing = new Set<object>();
  theme = hostTheme();
  hovered: string | null = null;

  constructor(
    model: Model,
    readonly root: HTMLElement,
    readonly redraw: () => void,
    readonly showBusy: () => void,
  ) {
    this.session = new Session(model, redraw);
    this.modules = new Modules(this.session);
    this.tooltip = new Tooltip(root);
  }

  hover(module: string | null): void {
    if (module === this.hovered) return;
    this.hovered = module;
    this.redraw();
  }

  /** Select modules, or with `toggle` add or remove them, along with any other settings. */
  select(names: string[], { toggle = false, also = {} as Values } = {}): void {
    const known = this.modules.all;
    const current = this.session.selected;
    // Rows such as the unassigned genes are drawn like modules, and cannot be selected.
    const proper = known.size && !("cohort" in also) ? names.filter((n) => known.has(n)) : names;
    if (names.length && !proper.length) {
      if (Object.keys(also).length) this.session.set(also);
      return;
    }
    const selected = !toggle
      ? proper
      : proper.every((name) => current.includes(name))
        ? current.filter((name) => !proper.includes(name))
        : [...current, ...proper];
    this.session.set({ ...also, selected: [...new Set(selected)] });
  }
}
