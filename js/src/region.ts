import { group } from "./blocks";
import { controlBar } from "./controls";
import { button, changeDetector, chip, count, h, setAttributes, setText, uniqueId } from "./dom";
import { badge } from "./modules";
import type { Page } from "./page";
import type { Panel, Part, Region, Tab } from "./types";

/** A part of the page with its tabs. A panel that has been seen keeps its sorting and its charts. */
export function regionPart(page: Page, region: Region): Part<Region> {
  const { session } = page;
  const panels = new Map<string, Part<Tab>>();
  const content = h("div", { class: "mp-content", id: uniqueId() });
  const tabs = region.tabs.length > 1 ? tabList(page, region, content) : undefined;
  const subject = region.place === "detail" ? moduleBar(page, region) : undefined;
  const el = h("section", { class: "mp-region", "data-place": region.place });
  el.append(...[subject?.el, tabs?.el, content].filter((part) => part !== undefined));
  return {
    el,
    update() {
      const choice = region.switch && session.values[region.switch];
      if (typeof choice === "boolean") el.hidden = !choice;
      if (choice === false) return;
      const tab = region.tabs.find(({ key }) => key === choice) ?? region.tabs[0];
      const panel = panels.get(tab.key) ?? panelPart(page, region);
      panels.set(tab.key, panel);
      if (content.firstChild !== panel.el) content.replaceChildren(panel.el);
      tabs?.update(tab);
      subject?.update();
      panel.update(tab);
      const { controls, blocks } = session.read<Panel | undefined>(tab.slot) ?? {};
      if (region.place === "controls") el.hidden = !controls?.length && !blocks?.length;
    },
    dispose() {
      for (const panel of panels.values()) panel.dispose?.();
    },
  };
}

function panelPart(page: Page, { place }: Region): Part<Tab> {
  const controls = controlBar(page);
  const blocks = group(page, "stack");
  const failure = h("p", { class: "mp-alert", role: "alert" });
  const waiting = h("p", { class: "mp-text", "data-tone": "empty" }, "Computing…");
  const el = h("div", { class: "mp-panel" }, controls.el, failure, waiting, blocks.el);
  // The module table is the first thing to read, so its buttons come after it.
  if (place === "side") el.append(controls.el);
  return {
    el,
    update({ key, slot }) {
      const { stale, error } = page.session.status.panels[key] ?? { stale: true, error: null };
      const panel = page.session.read<Panel | undefined>(slot);
      setAttributes(el, { "data-panel": key, "data-stale": stale || Boolean(error) });
      setText(failure, error ?? "");
      waiting.hidden = Boolean(panel || error);
      controls.update(panel?.controls ?? []);
      blocks.update({ kind: "stack", blocks: panel?.blocks ?? [] });
    },
    dispose: blocks.dispose,
  };
}

function tabList({ session }: Page, region: Region, content: HTMLElement): Part<Tab> {
  const open = ({ key }: Tab) => session.set({ [region.switch as string]: key });
  const buttons = region.tabs.map((tab) => {
    const element = button(tab.title, () => open(tab), "mp-tab");
    setAttributes(element, { role: "tab", title: tab.help, "aria-controls": content.id });
    return element;
  });
  const el = h("div", { class: "mp-tabs", role: "tablist" }, ...buttons);
  el.addEventListener("keydown", (event) => {
    const index = buttons.indexOf(event.target as HTMLButtonElement);
    const place = { ArrowRight: index + 1, ArrowLeft: index - 1, Home: 0, End: -1 }[event.key];
    if (place === undefined) return;
    event.preventDefault();
    const next = buttons.at(place % buttons.length);
    next?.focus();
    next?.click();
  });
  return {
    el,
    update(current) {
      setAttributes(content, { role: "tabpanel", "aria-label": current.title });
      region.tabs.forEach((tab, index) => {
        const chosen = tab === current;
        setAttributes(buttons[index], { "aria-selected": chosen, tabindex: chosen ? 0 : -1 });
      });
    },
  };
}

/** Names the module that the detail panels are about, and offers two ways to another. */
function moduleBar(page: Page, region: Region): Part<void> {
  const { session, modules } = page;
  const picker = h("select", { name: "module", class: "mp-picker", "aria-label": "Module" });
  const swatch = h("span");
  const facts = h("span", { class: "mp-facts" });
  const search = geneSearch(page, region);
  picker.addEventListener("change", () => page.select(picker.selectedIndex ? [picker.value] : []));
  const [namesChanged, factsChanged] = [changeDetector(), changeDetector()];
  return {
    el: h("div", { class: "mp-subject" }, swatch, picker, facts, search.el),
    update() {
      search.update();
      const known = modules.all;
      const names = [...known.keys()];
      const renamed = namesChanged(...names);
      if (renamed) {
        const options = names.map((name) => new Option(name, name));
        picker.replaceChildren(new Option("Choose a module", ""), ...options);
      }
      const module = known.get(session.selected.at(-1) as string);
      const others = session.selected.length - 1;
      if (!factsChanged(module, others) && !renamed) return;
      picker.selectedIndex = module ? names.indexOf(module.name) + 1 : 0;
      swatch.hidden = !module;
      facts.replaceChildren();
      if (!module) return;
      swatch.replaceChildren(chip(module.colour));
      const rest = others ? ` · ${others} more selected` : "";
      facts.append(badge(module.verdict, module.borderline), count(module.size, "genes") + rest);
    },
  };
}

/** Enter finds the gene's module, and brings the list of its genes forward. */
function geneSearch({ session }: Page, region: Region): Part<void> {
  const label = "Find a gene";
  const input = h("input", {
    type: "search",
    name: "gene",
    placeholder: label,
    "aria-label": label,
  });
  const title = "A gene id, or a name from the annotation. Enter finds its module.";
  setAttributes(input, { title, autocomplete: "off", spellcheck: "false" });
  // The message is also at the top of the widget, which may be out of sight.
  const failure = h("span", { class: "mp-not-found" });
  const tab = region.tabs.find((one) => one.listsGenes);
  const changed = changeDetector();
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    const opens = input.value && tab && region.switch ? { [region.switch]: tab.key } : {};
    session.set({ gene: input.value, ...opens });
  });
  return {
    el: h("span", { class: "mp-control" }, failure, input),
    update() {
      const [gene, text] = [session.values.gene as string, input.value.trim()];
      const { error } = session.status;
      setText(failure, text && error.includes(text) ? "Not in any module" : "");
      // Text that found nothing stays, to be corrected.
      if (changed(gene) && document.activeElement !== input) input.value = gene;
    },
  };
}
