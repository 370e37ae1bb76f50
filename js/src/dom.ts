import type { Part } from "./types";

type Attribute = string | number | boolean | null | undefined;
type Child = Node | string | null | false | undefined;

/** An element. Strings become text nodes, so nothing here is ever parsed as markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, Attribute> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  setAttributes(element, attributes);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function setAttributes(element: Element, attributes: Record<string, Attribute>): void {
  for (const [name, value] of Object.entries(attributes)) {
    const text = value === true && !name.startsWith("aria-") ? "" : String(value);
    if (value == null || (value === false && !name.startsWith("aria-"))) {
      element.removeAttribute(name);
    } else if (element.getAttribute(name) !== text) {
      element.setAttribute(name, text);
    }
  }
}

export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function button(label: string, onClick: () => void, style = "mp-button"): HTMLButtonElement {
  const element = h("button", { type: "button", class: style }, label);
  element.addEventListener("click", onClick);
  return element;
}

export function chip(colour: string): HTMLElement {
  const element = h("span", { class: "mp-chip", "aria-hidden": true });
  element.style.background = colour;
  return element;
}

let lastId = 0;
const idPrefix = `mp-${Math.random().toString(36).slice(2)}`;

export function uniqueId(): string {
  lastId += 1;
  return `${idPrefix}-${lastId}`;
}

export function same(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** Tells whether any argument differs, by identity, from the previous call's. */
export function changeDetector(): (...inputs: unknown[]) => boolean {
  let last: unknown[] | undefined;
  return (...inputs) => {
    const changed = last?.length !== inputs.length || inputs.some((one, i) => one !== last?.[i]);
    last = inputs;
    return changed;
  };
}

/** Children that follow a list. A part stays, with its focus, for as long as its key does. */
export class PartList<T> {
  private parts = new Map<string, Part<T>>();

  constructor(
    private parent: HTMLElement,
    private keyOf: (item: T, index: number) => string,
    private make: (item: T) => Part<T>,
  ) {}

  update(items: T[]): void {
    const keys = items.map(this.keyOf);
    for (const [key, part] of this.parts) {
      if (keys.includes(key)) continue;
      part.dispose?.();
      part.el.remove();
      this.parts.delete(key);
    }
    items.forEach((item, index) => {
      const part = this.parts.get(keys[index]) ?? this.make(item);
      this.parts.set(keys[index], part);
      const occupant = this.parent.children[index] ?? null;
      if (occupant !== part.el) this.parent.insertBefore(part.el, occupant);
      part.update(item);
    });
  }
}

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const withCommas = new Intl.NumberFormat("en").format;

export function count(number: number, noun: string): string {
  return `${withCommas(number)} ${number === 1 ? noun.replace(/s$/, "") : noun}`;
}
