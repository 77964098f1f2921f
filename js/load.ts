import init, { initSync } from "./bindings/willrun.js";
import { LoadError } from "./errors.js";

/** A `WebAssembly.Module`, whose type a Node project without the DOM's types does not have. */
type CompiledModule = object;

/** The wasm module: its address, its bytes, or already compiled. */
export type WasmSource = string | URL | ArrayBuffer | Uint8Array | CompiledModule;

let loading: Promise<void> | undefined;

/** Loads the module once for all engines. A failure is not remembered, so that a later call can try again. */
export function loadModule(source?: WasmSource): Promise<void> {
  loading ??= instantiate(source).catch((cause: unknown) => {
    loading = undefined;
    throw new LoadError(`cannot load willrun's wasm module: ${cause}`, { cause });
  });
  return loading;
}

async function instantiate(given?: WasmSource): Promise<void> {
  // Bundlers recognise this very expression, and copy the file into their output.
  const source = given ?? new URL("./bindings/willrun_bg.wasm", import.meta.url);
  const isAddress = typeof source === "string" || source instanceof URL;
  // Not an import, which a bundler would try to resolve for the browser.
  const fs = globalThis.process?.getBuiltinModule?.("node:fs");

  if (fs && !(isAddress && /^(https?|data|blob):/.test(String(source)))) {
    // `init` would make Node load its whole HTTP client, which takes longer than all the rest.
    initSync({ module: isAddress ? fs.readFileSync(asPath(source)) : source });
  } else {
    await init({ module_or_path: source });
  }
}

function asPath(address: string | URL): string | URL {
  return String(address).startsWith("file:") ? new URL(address) : address;
}
