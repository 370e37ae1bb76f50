// anywidget gives up on a model whose module takes over two seconds to load, as the bundle can on a
// busy machine. So this is the module, and it loads the bundle: once a page, however many views.
import type { Model } from "./types";
import type widget from "./widget";

type Loading = Promise<{ default: typeof widget }>;

function load(model: Model): Loading {
  const page = globalThis as { modpresBundles?: Map<string, Loading> };
  page.modpresBundles ??= new Map();
  const code = model.get("_bundle") as string;
  const loading =
    page.modpresBundles.get(code) ??
    import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));
  page.modpresBundles.set(code, loading);
  return loading;
}

export default {
  initialize({ model }: { model: Model }): void {
    void load(model);
  },
  async render(context: { model: Model; el: HTMLElement }): Promise<() => void> {
    return (await load(context.model)).default.render(context);
  },
};
