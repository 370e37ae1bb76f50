import { h } from "./dom";

const GAP = 12;

/** The one tooltip of a widget. It lies inside the root, since a notebook clips what does not. */
export class Tooltip {
  readonly el = h("div", { class: "mp-tooltip", role: "status", hidden: true });

  constructor(private root: HTMLElement) {}

  /** Text, or labelled values, near a point of the viewport. */
  show(content: unknown, x: number, y: number): void {
    if (content == null || content === "") {
      this.hide();
      return;
    }
    const children =
      content instanceof Node
        ? [content]
        : typeof content === "object"
          ? [h("dl", {}, ...Object.entries(content).flatMap(entry))]
          : [String(content)];
    this.el.replaceChildren(...children);
    this.el.hidden = false;
    const frame = this.root.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = this.el;
    const bottom = Math.min(frame.bottom, window.innerHeight);
    const left = x + GAP + width < frame.right ? x + GAP : x - GAP - width;
    const top = y + GAP + height < bottom ? y + GAP : y - GAP - height;
    const place = [Math.max(left - frame.left, 4), Math.max(top - frame.top, 4)];
    this.el.style.translate = place.map((pixels) => `${Math.round(pixels)}px`).join(" ");
  }

  hide(): void {
    this.el.hidden = true;
  }

  /** Explain an element, to the pointer and to the keyboard. */
  explain(element: HTMLElement, content: () => unknown): void {
    const show = () => {
      const { left, bottom } = element.getBoundingClientRect();
      this.show(content(), left - GAP, bottom - GAP + 4);
    };
    element.addEventListener("pointerenter", show);
    element.addEventListener("focus", () => element.matches(":focus-visible") && show());
    for (const event of ["pointerleave", "blur", "click"]) {
      element.addEventListener(event, () => this.hide());
    }
  }
}

function entry([label, value]: [string, unknown]): HTMLElement[] {
  return [h("dt", {}, label), h("dd", {}, String(value ?? "–"))];
}
