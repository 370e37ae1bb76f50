// anywidget gives up on a model whose module takes over two seconds to load, as the bundle can on a
// busy machine. So this is the module, and it loads the bundle: once a page, however many views.
import type { Model } from "./types";
import type widget from "./widget";

type Loaded = Map<string, Promise<{ default: typeof widget }>>;

async function render(context: { model: Model; el: HTMLElement }): Promise<() => void> {
  const page = globalThis as { modpresBundles?: Loaded };
  page.modpresBundles ??= new Map();
  const code = context.model.get("_bundle") as string;
  const loading =
    page.modpresBundles.get(code) ??
    import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));
  page.modpresBundles.set(code, loading);
  return (await loading).default.render(context);
}

export default { render };
