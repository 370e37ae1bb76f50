import type { Model, Region, Request, Saved, Status, Values } from "./types";

/** Slots, as places in `Recording.texts`, and the settings that they were computed for. */
interface Variant {
  when: Values;
  slots: Record<string, number>;
}

/** What `to_html` computes beforehand: see widgets/saved_page.py. */
interface Recording {
  fixed: Record<string, unknown> & { _saved: Saved; _status: string; _regions: string };
  texts: string[];
  scenes: Variant[];
  panels: Record<string, Variant[]>;
  /** Lower-case id or name, with its gene and module. */
  genes: [string, string, string][];
}

const NOT_SAVED = "This view was not saved for these settings.";

/** Stands in for Python, answering each request from the recording. */
export function standIn({ fixed, texts, scenes, panels, genes }: Recording): Model {
  const attributes = new Map(Object.entries(fixed));
  const status: Status = JSON.parse(fixed._status);
  const regions: Region[] = JSON.parse(fixed._regions);
  const listeners = new Set<() => void>();
  const { values } = status;

  function load(variants: Variant[]): boolean {
    const module = (values.selected as string[]).at(-1) ?? null;
    const now: Values = { ...values, module };
    const variant = variants.find(({ when }) =>
      Object.entries(when).every(
        ([name, one]) => JSON.stringify(one) === JSON.stringify(now[name]),
      ),
    );
    for (const [slot, place] of Object.entries(variant?.slots ?? {})) {
      attributes.set(slot, texts[place]);
    }
    return Boolean(variant);
  }

  function change(changes: Values): void {
    status.error = "";
    const next = { ...changes };
    for (const [name, steps] of Object.entries(fixed._saved.steps)) {
      if (!(name in changes)) continue;
      const [wanted, current] = [changes[name] as number, values[name] as number];
      const rising = wanted > current;
      const beyond = rising ? steps.find((s) => s >= wanted) : steps.findLast((s) => s <= wanted);
      next[name] = beyond ?? steps.at(rising ? -1 : 0);
    }
    if (changes.gene) {
      const text = String(changes.gene).trim();
      const found = genes.find(([name]) => name === text.toLowerCase());
      if (!found) {
        status.error = `No gene in a module is called "${text}".`;
        return;
      }
      Object.assign(next, { gene: found[1], selected: [found[2]] });
    } else if (changes.selected) {
      next.gene = "";
    }
    Object.assign(values, next);
  }

  function publish(): void {
    load(scenes);
    for (const { switch: name, tabs } of regions) {
      const tab = tabs.find(({ key }) => name && key === values[name]) ?? tabs[0];
      if (!load(panels[tab.key])) {
        const blocks = [{ kind: "text", tone: "empty", text: NOT_SAVED }];
        attributes.set(tab.slot, JSON.stringify({ controls: [], blocks }));
      }
      status.panels[tab.key] = { stale: false, error: null };
    }
    attributes.set("_status", JSON.stringify(status));
    for (const listener of listeners) listener();
  }

  publish();
  return {
    get: (name) => attributes.get(name),
    set: (name, value) => attributes.set(name, value),
    on: (event, listener) => event === "change:_status" && listeners.add(listener),
    off: (_, listener) => listeners.delete(listener),
    save_changes() {
      const { page, items } = attributes.get("_request") as Request;
      for (const { id, set } of items) {
        if (set) change(set);
        status.answered[page] = id;
      }
      publish();
    },
  };
}
