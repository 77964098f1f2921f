use super::edit_template;
use crate::cluster::Found;
use crate::document::Lookup;
use crate::document::edit::Value;
use crate::kube::Kind;
use crate::kube::command::Program;
use crate::rules::{Context, Process, Reporter};

rule! {
    /// A Service's name sets a variable that a program in its namespace reads as a port.
    ///
    /// For a Service `vllm`, every pod gets `VLLM_PORT=tcp://…`, and vLLM exits on it. The same befalls SGLang, MLflow,
    /// Jupyter and Uvicorn. A headless Service sets nothing.
    ///
    /// ```yaml cluster
    /// {apiVersion: v1, kind: Service, metadata: {name: vllm}, spec: {ports: [{port: 8000}]}}
    /// ```
    /// ```yaml fails container
    /// command: [vllm, serve, /models/chat]
    /// ```
    /// ```yaml passes pod
    /// enableServiceLinks: false
    /// containers: {0: {command: [vllm, serve, /models/chat]}}
    /// ```
    id: "runtime/service-link",
    severity: Error,
    gate: Start,
    follows: "the kubelet 1.34 and vLLM 0.12",
    checks: [Process(check)],
    needs_cluster: true,
}

/// A Service's name, the variable that it sets, and the server that reads that even when it is given a port.
const CLASHES: [(&str, &str, Option<Program>); 5] = [
    ("vllm", "VLLM_PORT", Some(Program::Vllm)),
    ("sglang", "SGLANG_PORT", Some(Program::Sglang)),
    ("mlflow", "MLFLOW_PORT", None),
    ("jupyter", "JUPYTER_PORT", None),
    ("uvicorn", "UVICORN_PORT", None),
];

fn check(process: &Process, cx: &Context, report: &mut Reporter) {
    let (container, pod) = (process.container, &process.group.pod);
    let Some(image) =
        container.get("image").filter(|_| process.entrypoint.is_none() && cx.facts.has_any(Kind::Service))
    else {
        return;
    };
    for (name, variable, program) in CLASHES {
        let server = process.line.commands.iter().find(|command| Some(command.program) == program);
        let is_reader = match program {
            Some(_) => server.is_some() || container.get("command").is_none() && image.text().contains(name),
            None => {
                let mut commands = process.line.commands.iter();
                let is_first = process.items().next().is_some_and(|program| program.text() == name);
                (is_first || commands.any(|it| it.executable().name == name)) && process.option("port p").is_none()
            }
        };
        let Some(Found::Listed(service)) = is_reader.then(|| cx.facts.find(Kind::Service, name, image)) else {
            continue;
        };
        let spec = service.root.get("spec");
        let has_address = spec.get("clusterIP").str() != Some("None") && spec.get("type").str() != Some("ExternalName");
        let is_guarded = pod.get("enableServiceLinks").bool() == Some(false) || process.mention(variable).is_some();
        if has_address && !is_guarded {
            let is_sure = server.is_some_and(|server| server.is_certain && server.program == Program::Vllm)
                && !service.is_in_other_file
                && !process.group.is_partial
                && container.get("envFrom").is_none();
            let edits = edit_template(process.group, cx, |editor, pod| {
                editor.set(pod, &["spec", "enableServiceLinks"], Value::Bool(false))
            });
            report
                .at(image, format!("The Service `{name}` sets `{variable}` to a URL in this container, so {name} exits when it reads that as a port"))
                .help("Rename the Service, or set `enableServiceLinks: false`")
                .warning_if(!is_sure)
                .fix("Turn the Services' variables off", false, edits);
        }
    }
}
