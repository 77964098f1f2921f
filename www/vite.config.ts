import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vite";

const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

/** In the built page only: the development server injects styles and opens a socket. */
const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [{ tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: POLICY } }],
};

/** Scripts for other pages to load, so their names never change. They share their code with the page. */
const SCRIPTS: Record<string, string> = {
  "willrun-form": inWww("src/element.tsx"),
  willrun: inWww("src/engine.ts"),
};

/** Lets the examples in public/ find those scripts on the development server too. */
const unbuiltScripts: Plugin = {
  name: "unbuilt-scripts",
  apply: "serve",
  resolveId: (id) => Object.entries(SCRIPTS).find(([name]) => id === `/${name}.js`)?.[1],
};

function inWww(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}

export default defineConfig({
  root: inWww("."),
  base: "./",
  cacheDir: "../node_modules/.vite",
  plugins: [contentSecurityPolicy, unbuiltScripts],
  worker: { format: "es" },
  build: {
    // The first with `light-dark()`, which cannot be compiled away while a script switches the colours.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    modulePreload: { polyfill: false },
    rolldownOptions: {
      input: { page: inWww("index.html"), ...SCRIPTS },
      preserveEntrySignatures: "exports-only",
      output: { entryFileNames: ({ name }) => (name in SCRIPTS ? "[name].js" : "assets/[name]-[hash].js") },
    },
  },
});
