export interface Theme {
  name: "light" | "dark";
  ink: string;
  paper: string;
}

export const LIGHT: Theme = { name: "light", ink: "#1f2328", paper: "#ffffff" };
const DARK: Theme = { name: "dark", ink: "#e4e7eb", paper: "#17191c" };

const DARK_HOSTS = [
  'body[data-jp-theme-light="false"]',
  'html[theme="dark"]',
  'body[theme="dark"]',
  "body.vscode-dark",
  "body.vscode-high-contrast:not(.vscode-high-contrast-light)",
].join();

/** The host's theme, which need not be the system's. */
export function hostTheme(): Theme {
  return document.querySelector(DARK_HOSTS) ? DARK : LIGHT;
}

export function watchTheme(onChange: () => void): MutationObserver {
  const observer = new MutationObserver(onChange);
  const attributeFilter = ["data-jp-theme-light", "theme", "class"];
  observer.observe(document.documentElement, { attributeFilter });
  observer.observe(document.body, { attributeFilter });
  return observer;
}
