import { button, h, setAttributes, setText } from "./dom";
import { header } from "./header";
import { Page } from "./page";
import { regionPart } from "./region";
import { hostTheme, watchTheme } from "./theme";
import type { Heading, Model, Region } from "./types";

function render({ model, el }: { model: Model; el: HTMLElement }): () => void {
  const root = h("div", { class: "modpres" });
  const page = new Page(model, root, redraw, showBusy);
  const { session } = page;
  const regions = session.read<Region[]>("_regions");
  const top = header(page, regions);
  const parts = regions.map((region) => regionPart(page, region));
  const message = h("span");
  const dismiss = button("Dismiss", () => session.set({}));
  const alert = h("div", { class: "mp-alert mp-banner", role: "alert" }, message, dismiss);
  const grid = h("div", { class: "mp-regions" }, ...parts.map((part) => part.el));
  grid.insertBefore(alert, parts[regions[0].place === "controls" ? 1 : 0].el);
  root.append(top.el, grid, page.tooltip.el);
  root.addEventListener("keydown", (event) => {
    const typing = (event.target as Element).matches("input[type=search], select");
    if (event.key !== "Escape" || typing) return;
    page.tooltip.hide();
    page.select([]);
  });

  function showBusy(): void {
    const drawing = [...page.pictures].some(
      (one) => page.drawing.has(one) && root.contains(one.el),
    );
    setAttributes(root, { "aria-busy": session.busy || drawing });
  }

  // Removing a focused element fires its blur handler in mid-update, which may ask for another.
  let redraws = 0;
  function redraw(): void {
    redraws += 1;
    if (redraws > 1) return;
    try {
      for (let done = 0; done < redraws; done += 1) update();
    } finally {
      redraws = 0;
    }
  }

  function update(): void {
    page.theme = hostTheme();
    setText(message, session.status.error);
    alert.hidden = !session.status.error;
    top.update();
    for (const [index, part] of parts.entries()) part.update(regions[index]);
    const heading = session.read<Heading | null>("_heading");
    const drawn = { "data-beta": heading?.beta, "data-tau": heading?.tau };
    setAttributes(root, { ...drawn, "data-theme": page.theme.name });
    showBusy();
  }

  // JupyterLab takes arrows and letters as commands, before we see them, unless the focused element
  // has this attribute. It keeps Shift+Enter, Ctrl+S and the like.
  function claimKey({ target, key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): void {
    if (!(target instanceof Element && root.contains(target))) return;
    const command = ctrlKey || metaKey;
    const ours = key === "Enter" ? !command && !shiftKey : !command || !/^[b-z,]$/i.test(key);
    setAttributes(target, { "data-lm-suppress-shortcuts": ours });
  }

  window.addEventListener("keydown", claimKey, true);
  const observer = watchTheme(() => page.theme === hostTheme() || redraw());
  el.append(root);
  // Tells Python that somebody is looking, which makes it worth computing ahead.
  session.send();
  return () => {
    observer.disconnect();
    window.removeEventListener("keydown", claimKey, true);
    session.dispose();
    for (const part of parts) part.dispose?.();
    root.remove();
  };
}

export default { render };
