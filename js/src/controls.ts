import { button, changeDetector, h, PartList, same, setAttributes, setText } from "./dom";
import type { Page } from "./page";
import type { ChoiceControl, Control, Part, Progress, SliderControl } from "./types";

/** Native inputs, each named after its setting. */
export function controlBar(page: Page): Part<Control[]> {
  const el = h("div", { class: "mp-controls" });
  const list = new PartList<Control>(
    el,
    (control) => `${control.kind} ${control.name}`,
    (control) => makeControl(page, control),
  );
  return {
    el,
    update(controls) {
      const usable = controls.filter((one) => one.kind !== "action" || !page.session.saved);
      el.hidden = !usable.length;
      list.update(usable);
    },
  };
}

function makeControl(page: Page, control: Control): Part<Control> {
  const makers = { slider, interval: slider, choice, toggle, action };
  const part = makers[control.kind](page, control as never) as Part<Control>;
  const fixed = !page.session.canSet(control.name);
  part.el.title = fixed ? "Fixed in this saved page." : control.help;
  for (const input of part.el.querySelectorAll("input, select")) {
    setAttributes(input, { disabled: fixed });
  }
  return part;
}

function labelled(label: string, ...inputs: HTMLElement[]): HTMLElement {
  return h("label", { class: "mp-control" }, h("span", { class: "mp-label" }, label), ...inputs);
}

function typed(value: number | null): string {
  return value === null ? "" : String(Number(value.toPrecision(6)));
}

/** One thumb or two on a track, each with a box to type its value in. */
function slider({ session }: Page, first: SliderControl): Part<SliderControl> {
  const paired = first.kind === "interval";
  const ends = paired ? ["low", "high"] : [""];
  let control = first;
  const values = () => [session.values[control.name]].flat() as (number | null)[];

  function change(index: number, value: number): void {
    const next = values();
    if (paired) {
      const other = next[1 - index] as number;
      const crossed = index ? value <= other : value >= other;
      next[index] = crossed ? other + (index ? control.step : -control.step) : value;
    }
    session.set({ [control.name]: paired ? next : value });
  }

  const thumbs = ends.map((end, index) => {
    const name = end ? `${first.name.replace(/s$/, "")}_${end}` : first.name;
    const label = `${first.label} ${end}`.trim();
    const range = h("input", { type: "range", name, "aria-label": label });
    const box = h("input", { type: "number", step: "any", "aria-label": `${label}, typed` });
    box.placeholder = "auto";
    box.style.width = `${Math.max(String(first.step).length, paired ? 4 : 3) + 2.2}ch`;
    range.addEventListener("input", () => change(index, range.valueAsNumber));
    const commit = () => {
      if (box.value === typed(values()[index])) return;
      if (box.value !== "") change(index, box.valueAsNumber);
      else if (control.automatic !== null) session.set({ [control.name]: null });
      // Shows what was taken, which may not be what was typed.
      box.value = typed(values()[index]);
    };
    box.addEventListener("change", commit);
    box.addEventListener("keydown", (event) => event.key === "Enter" && commit());
    return { range, box, changed: changeDetector() };
  });
  const track = h("span", { class: "mp-track" }, ...thumbs.map((thumb) => thumb.range));
  const el = labelled(first.label, track, ...thumbs.map((thumb) => thumb.box));

  return {
    el,
    update(latest) {
      control = latest;
      const places = values().map((value) => value ?? control.automatic ?? control.low);
      const steps = session.saved?.steps[control.name];
      const reach = (value: number) => Math.ceil(value / control.step) * control.step;
      const min = steps?.[0] ?? (places[0] < control.low ? reach(places[0]) : control.low);
      const top = places[places.length - 1];
      const max = steps?.at(-1) ?? (top > control.high ? reach(top) : control.high);
      const share = (value: number) => `${(100 * (value - min)) / (max - min || 1)}%`;
      track.style.setProperty("--from", paired ? share(places[0]) : "0%");
      track.style.setProperty("--to", share(top));
      thumbs.forEach(({ range, box, changed }, index) => {
        setAttributes(range, { min, max, step: control.step });
        if (range.valueAsNumber !== places[index]) range.value = String(places[index]);
        const value = values()[index];
        if (changed(value)) box.value = typed(value);
      });
    },
  };
}

function choice({ session }: Page, first: ChoiceControl): Part<ChoiceControl> {
  const select = h("select", { name: first.name, "aria-label": first.label });
  let options: ChoiceControl["options"] = [];
  select.addEventListener("change", () => {
    session.set({ [first.name]: options[select.selectedIndex][0] });
  });
  return {
    el: labelled(first.label, select),
    update(control) {
      if (!same(options, control.options)) {
        options = control.options;
        select.replaceChildren(...options.map(([value, text]) => new Option(text, String(value))));
      }
      const current = session.values[control.name];
      const index = options.findIndex(([value]) => same(value, current));
      const shown = Math.max(index, 0); // as Python does for a value that this study lacks
      if (select.selectedIndex !== shown) select.selectedIndex = shown;
    },
  };
}

function toggle({ session }: Page, { name, label }: Control): Part<Control> {
  const input = h("input", { type: "checkbox", name });
  input.addEventListener("change", () => session.set({ [name]: input.checked }));
  return {
    el: h("label", { class: "mp-control" }, input, label),
    update() {
      input.checked = Boolean(session.values[name]);
    },
  };
}

function action({ session }: Page, { name }: Control): Part<Control> {
  const running = () => name in session.status.jobs;
  const start = button("", () => session.send(running() ? { cancel: name } : { run: name }));
  start.name = name;
  const meter = progressMeter();
  return {
    el: h("span", { class: "mp-control" }, start, meter.el),
    update({ label }) {
      setText(start, running() ? "Cancel" : label);
      meter.el.hidden = !running();
      meter.update(session.status.jobs[name] ?? null);
    },
  };
}

export function progressMeter(): Part<Progress | null> {
  const bar = h("progress");
  const text = h("span");
  return {
    el: h("span", { class: "mp-progress" }, bar, text),
    update(progress) {
      const [label, done, total] = progress ?? ["Working", 0, 0];
      setAttributes(bar, { max: total || null, value: total ? done : null, "aria-label": label });
      setText(text, total ? `${label} ${Math.floor((100 * done) / total)}%` : `${label}…`);
    },
  };
}
