import { button, h, setAttributes } from "./dom";

/** A button with a list under it, which is filled each time that it opens. */
export function popover(root: HTMLElement, label: string, fill: () => Node[]) {
  const list = h("div", { class: "mp-popover", role: "group", "aria-label": label, tabindex: -1 });
  const opener = button(label, () => show(Boolean(list.hidden)), "mp-button mp-opens");
  const el = h("div", { class: "mp-anchor" }, opener, list);
  const items = () => [...list.querySelectorAll<HTMLElement>("button:enabled, input:enabled")];

  function show(open: boolean): void {
    list.hidden = !open;
    setAttributes(opener, { "aria-expanded": open });
    if (!open) return;
    list.replaceChildren(...fill());
    // A notebook clips whatever hangs out of the widget.
    const room = root.getBoundingClientRect().bottom - opener.getBoundingClientRect().bottom;
    list.style.maxHeight = `${Math.min(Math.max(room - 12, 120), 540)}px`;
    list.focus({ preventScroll: true });
  }

  function close(): void {
    opener.focus({ preventScroll: true });
    show(false);
  }

  // Safari does not focus a clicked button, so without this the list would close and reopen.
  opener.addEventListener("mousedown", (event) => list.hidden || event.preventDefault());
  el.addEventListener("focusout", (event) => {
    if (!el.contains(event.relatedTarget as Node | null)) show(false);
  });
  el.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") {
      close();
    } else if (step) {
      const all = items();
      const index = all.indexOf(document.activeElement as HTMLElement);
      all.at((index < 0 && step < 0 ? -1 : index + step) % all.length)?.focus();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  });
  show(false);
  return { el, close };
}

/** Rows under the headings of their groups, in the order in which the groups first appear. */
export function grouped(rows: [group: string, row: HTMLElement][]): HTMLElement[] {
  return [...new Set(rows.map(([group]) => group))].flatMap((group) => [
    ...(group ? [h("div", { class: "mp-group" }, group)] : []),
    ...rows.filter((row) => row[0] === group).map((row) => row[1]),
  ]);
}
