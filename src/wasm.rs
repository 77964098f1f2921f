//! The JavaScript boundary, which only `js/` calls. It converts values and decides nothing.
//!
//! A refusal is thrown as a plain string, by which `js/instance.ts` tells it from a trap.

use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::catalog::{self, MachineQuery};
use crate::diagnostic::{Position, Range};
use crate::editor::form::{self, Change, Subject};
use crate::engine::recipe::ClusterOptions;
use crate::engine::{Draft, PlanOrder};
use crate::{CheckOptions, Engine, PlanOptions, Setup, Severity, Source, admission, editor, rules};

/// Smaller and quicker than the standard library's.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
extern "C" {
    /// `Source` in `js/input.ts`.
    #[wasm_bindgen(typescript_type = "{ name: string; bytes: Uint8Array; discovered: boolean }")]
    pub type JsSource;

    #[wasm_bindgen(method, getter)]
    fn name(this: &JsSource) -> String;

    #[wasm_bindgen(method, getter)]
    fn bytes(this: &JsSource) -> Vec<u8>;

    #[wasm_bindgen(method, getter)]
    fn discovered(this: &JsSource) -> bool;
}

#[wasm_bindgen]
pub struct EngineHandle(Engine);

#[wasm_bindgen]
impl EngineHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(cluster: Vec<JsSource>, config: Option<JsSource>, version: Option<String>) -> Result<Self, String> {
        let (cluster, config) = (copy_all(&cluster), config.as_ref().map(File::copy));
        let setup = Setup {
            cluster: &sources(&cluster),
            config: config.as_ref().map(File::source),
            kubernetes_version: version.as_deref(),
        };
        Engine::new(&setup).map(Self).map_err(|error| error.to_string())
    }

    #[wasm_bindgen(unchecked_return_type = "Report")]
    pub fn check(
        &self,
        inputs: Vec<JsSource>,
        siblings: Vec<JsSource>,
        user: Option<String>,
    ) -> Result<JsValue, String> {
        let (inputs, siblings) = (copy_all(&inputs), copy_all(&siblings));
        to_plain(
            &self.0.check(&sources(&inputs), &CheckOptions { siblings: &sources(&siblings), user: user.as_deref() }),
        )
    }

    #[wasm_bindgen(unchecked_return_type = "Plan")]
    pub fn plan(
        &self,
        inputs: Vec<JsSource>,
        siblings: Vec<JsSource>,
        user: Option<String>,
        #[wasm_bindgen(unchecked_param_type = "PlanOrder | undefined")] order: JsValue,
    ) -> Result<JsValue, String> {
        let order: Option<PlanOrder> =
            serde_wasm_bindgen::from_value(order).map_err(|error| format!("sort is not usable: {error}"))?;
        let (inputs, siblings) = (copy_all(&inputs), copy_all(&siblings));
        to_plain(
            &self
                .0
                .plan(&sources(&inputs), &PlanOptions { siblings: &sources(&siblings), user: user.as_deref(), order }),
        )
    }

    #[wasm_bindgen(unchecked_return_type = "Form")]
    pub fn form(&self, input: &JsSource, pools: bool, job: usize) -> Result<JsValue, String> {
        to_plain(&form::read(&self.0, File::copy(input).source(), subject(pools), job))
    }

    #[wasm_bindgen(js_name = changeForm, unchecked_return_type = "TextEdit[]")]
    pub fn change_form(
        &self,
        input: &JsSource,
        pools: bool,
        #[wasm_bindgen(unchecked_param_type = "Change")] change: JsValue,
    ) -> Result<JsValue, String> {
        let change: Change =
            serde_wasm_bindgen::from_value(change).map_err(|error| format!("the change is not usable: {error}"))?;
        to_plain(
            &form::change(&self.0, File::copy(input).source(), subject(pools), &change)
                .map_err(|error| error.to_string())?,
        )
    }

    #[wasm_bindgen(unchecked_return_type = "Diagnostic[]")]
    pub fn diagnose(&self, input: &JsSource) -> Result<JsValue, String> {
        to_plain(&editor::diagnose(&self.0, File::copy(input).source()))
    }

    #[wasm_bindgen(unchecked_return_type = "Lens[]")]
    pub fn lenses(&self, input: &JsSource) -> Result<JsValue, String> {
        to_plain(&editor::lenses(&self.0, File::copy(input).source()))
    }

    #[wasm_bindgen(unchecked_return_type = "Completions")]
    pub fn complete(&self, input: &JsSource, line: usize, column: usize) -> Result<JsValue, String> {
        to_plain(&editor::complete(&self.0, File::copy(input).source(), Position { line, column }))
    }

    #[wasm_bindgen(unchecked_return_type = "Hover | null")]
    pub fn hover(&self, input: &JsSource, line: usize, column: usize) -> Result<JsValue, String> {
        to_plain(&editor::hover(&self.0, File::copy(input).source(), Position { line, column }))
    }

    #[wasm_bindgen(unchecked_return_type = "Action[]")]
    pub fn actions(
        &self,
        input: &JsSource,
        line: usize,
        column: usize,
        end_line: usize,
        end_column: usize,
    ) -> Result<JsValue, String> {
        let range = Range { start: Position { line, column }, end: Position { line: end_line, column: end_column } };
        to_plain(&editor::actions(&self.0, File::copy(input).source(), range))
    }

    #[wasm_bindgen(unchecked_return_type = "ClusterRecipe")]
    pub fn cluster(
        &self,
        jobs: Vec<JsSource>,
        #[wasm_bindgen(unchecked_param_type = "ClusterOptions")] options: JsValue,
    ) -> Result<JsValue, String> {
        let options: ClusterOptions =
            serde_wasm_bindgen::from_value(options).map_err(|error| format!("an option is not usable: {error}"))?;
        to_plain(&self.0.cluster_recipe(&sources(&copy_all(&jobs)), &options).map_err(|error| error.to_string())?)
    }

    pub fn review(&self, body: &[u8]) -> Result<String, String> {
        admission::review(&self.0, body).map_err(|error| error.to_string())
    }

    #[wasm_bindgen(unchecked_return_type = "Decision")]
    pub fn decide(&self, body: &[u8], scaled: Option<String>) -> Result<JsValue, String> {
        to_plain(&admission::decide(&self.0, body, scaled.as_deref()).map_err(|error| error.to_string())?)
    }
}

#[wasm_bindgen]
pub struct DraftHandle(Draft);

#[wasm_bindgen]
impl DraftHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(config: Option<JsSource>, version: Option<String>) -> Result<Self, String> {
        let config = config.as_ref().map(File::copy);
        Draft::new(config.as_ref().map(File::source), version.as_deref()).map(Self).map_err(|error| error.to_string())
    }

    pub fn add(&mut self, cluster_file: &JsSource) -> Result<(), String> {
        self.0.add(&File::copy(cluster_file).source()).map_err(|error| error.to_string())
    }

    pub fn finish(self) -> EngineHandle {
        EngineHandle(self.0.finish())
    }
}

#[wasm_bindgen(js_name = watchedResources, unchecked_return_type = "WatchedResource[]")]
pub fn watched_resources() -> Result<JsValue, String> {
    to_plain(&admission::live::resources())
}

#[wasm_bindgen(js_name = liveFact)]
pub fn live_fact(object: &str) -> Result<Option<String>, String> {
    admission::live::fact(object)
}

#[wasm_bindgen(js_name = liveHeader)]
pub fn live_header(server_version: &str, complete: Vec<String>, partial: Vec<String>) -> String {
    admission::live::header(server_version, &complete, &partial)
}

#[wasm_bindgen(js_name = clusterPaths)]
pub fn cluster_paths(config: &JsSource) -> Result<Vec<String>, String> {
    Setup::cluster_paths(File::copy(config).source()).map_err(|error| error.to_string())
}

#[wasm_bindgen(js_name = searchMachines, unchecked_return_type = "MachineList")]
pub fn search_machines(
    #[wasm_bindgen(unchecked_param_type = "MachineQuery")] query: JsValue,
) -> Result<JsValue, String> {
    let query: MachineQuery =
        serde_wasm_bindgen::from_value(query).map_err(|error| format!("the query is not usable: {error}"))?;
    to_plain(&catalog::search(&query)?)
}

/// A rule, as `willrun rules` and `willrun explain` give it.
#[derive(Serialize, Tsify)]
struct RulePage {
    id: &'static str,
    /// The highest that it reports, unless a config says otherwise.
    severity: Severity,
    summary: &'static str,
    /// Markdown.
    explanation: String,
}

#[wasm_bindgen(js_name = rulePages, unchecked_return_type = "RulePage[]")]
pub fn rule_pages() -> Result<JsValue, String> {
    let pages = rules::all().map(|rule| RulePage {
        id: rule.id,
        severity: rule.severity,
        summary: rule.summary(),
        explanation: rule.explanation(),
    });
    to_plain(&pages.collect::<Vec<_>>())
}

/// A source, copied into the module's memory.
struct File {
    name: String,
    bytes: Vec<u8>,
    is_discovered: bool,
}

impl File {
    fn copy(source: &JsSource) -> Self {
        Self { name: source.name(), bytes: source.bytes(), is_discovered: source.discovered() }
    }

    fn source(&self) -> Source<'_> {
        Source { is_discovered: self.is_discovered, ..Source::new(&self.name, &self.bytes) }
    }
}

fn subject(pools: bool) -> Subject {
    if pools { Subject::Pools } else { Subject::Jobs }
}

fn copy_all(sources: &[JsSource]) -> Vec<File> {
    sources.iter().map(File::copy).collect()
}

fn sources(files: &[File]) -> Vec<Source<'_>> {
    files.iter().map(File::source).collect()
}

/// The value that `JSON.parse` would make of the command line's JSON.
fn to_plain(value: &impl Serialize) -> Result<JsValue, String> {
    value.serialize(&Serializer::json_compatible()).map_err(|error| error.to_string())
}
