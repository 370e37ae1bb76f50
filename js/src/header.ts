import { progressMeter } from "./controls";
import { button, changeDetector, count, h, setAttributes, setText } from "./dom";
import { badge, VERDICTS } from "./modules";
import type { Page } from "./page";
import { grouped, popover } from "./popover";
import type { Heading, MenuEntry, Part, Region } from "./types";

const SLOW_MS = 400;

/** What is compared, how the modules fare, and the ways to the input report and the exports. */
export function header(page: Page, regions: Region[]): Part<void> {
  const { session, modules } = page;
  const title = h("strong", { class: "mp-comparison" });
  const facts = h("span", { class: "mp-facts" });
  const verdicts = h("span", { class: "mp-verdicts" });
  const meter = progressMeter();
  const drawer = regions.find((region) => region.place === "report")?.switch;
  const report = button("Input report", () => {
    if (drawer) session.set({ [drawer]: !session.values[drawer] });
  });
  const warnings = h("span", { class: "mp-warnings" });
  report.append(warnings);
  report.hidden = !drawer;
  const summary = h("div", { class: "mp-summary" }, title, facts, verdicts);
  const actions = h("div", { class: "mp-actions" }, report, exportMenu(page));
  const changed = changeDetector();
  let slow: number | undefined;
  const showSlow = (shown: boolean) => {
    setAttributes(meter.el, { hidden: !shown });
    // While another cell runs, all that is drawn may be about an earlier choice.
    setAttributes(page.root, { "data-waiting": shown && session.waiting });
  };
  showSlow(false);
  return {
    el: h("header", { class: "mp-header" }, summary, meter.el, actions),
    update() {
      const { progress, jobs } = session.status;
      const saving = Object.keys(jobs).some((name) => name.startsWith("save "));
      const silent = session.waiting && !session.status.busy;
      if (session.busy || saving) {
        slow ??= setTimeout(() => showSlow(true), SLOW_MS);
      } else {
        clearTimeout(slow);
        slow = undefined;
      }
      showSlow(slow !== undefined && !meter.el.hidden);
      meter.update(
        progress ?? [saving ? "Saving" : silent ? "Waiting for Python" : "Computing", 0, 0],
      );
      setAttributes(report, { "aria-expanded": Boolean(drawer && session.values[drawer]) });
      const heading = session.read<Heading | null>("_heading");
      const all = modules.all;
      if (!changed(heading, all)) return;
      const main = regions.find((region) => region.place === "main");
      setText(title, heading ? heading.names.join(" → ") : (main?.tabs[0].title ?? ""));
      if (!heading) return;
      setText(warnings, heading.warnings ? count(heading.warnings, "warnings") : "");
      setText(facts, `${count(heading.genes, "shared genes")} · ${count(all.size, "modules")}`);
      const badges = VERDICTS.flatMap((verdict) => {
        const tally = [...all.values()].filter((module) => module.verdict === verdict).length;
        return tally ? [badge(verdict, false, `${tally} ${verdict}`)] : [];
      });
      verdicts.replaceChildren(...badges);
    },
  };
}

function exportMenu(page: Page): HTMLElement {
  const { session } = page;
  const row = (label: string, formats: [string, () => unknown][], disabled = false) => {
    const buttons = formats.map(([format, save]) => {
      const element = button(format, () => {
        menu.close();
        save();
      });
      setAttributes(element, { "aria-label": `${label} as ${format}`, disabled });
      return element;
    });
    return h("div", { class: "mp-item" }, h("span", { title: label }, label), ...buttons);
  };
  const menu = popover(page.root, "Export", () => {
    const pictures = [...page.pictures].filter((picture) => picture.el.offsetParent);
    const figures = pictures.map((picture): [string, HTMLElement] => [
      "Figures on screen",
      row(picture.title, [
        ["SVG", () => picture.save("svg")],
        ["PNG", () => picture.save("png")],
      ]),
    ]);
    const files = session.read<MenuEntry[]>("_menu").map((entry): [string, HTMLElement] => {
      const disabled = entry.needsSelection && !session.selected.length;
      const save = () => session.send({ save: entry.key });
      return [entry.group, row(entry.label, [[entry.format, save]], disabled)];
    });
    const rows = grouped([...figures, ...files]);
    return rows.length ? rows : [h("div", { class: "mp-item" }, "No figure is on screen.")];
  });
  return menu.el;
}
