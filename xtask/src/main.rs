//! `xtask MODULE.wasm OUT_DIR` writes the module's JavaScript bindings and their types.
//!
//! It does the job of the `wasm-bindgen` command, which takes eight times as long to compile.

use std::env;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [module, out_dir] = arguments.as_slice() else {
        bail!("usage: xtask MODULE.wasm OUT_DIR");
    };
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        // js/ loads the module itself, and replaces the instance after a trap.
        .omit_default_module_path(true)
        .reset_state_function(true)
        .generate(out_dir)
}
