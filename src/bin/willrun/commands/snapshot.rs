//! `willrun snapshot`

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;

use clap::Args;
use serde_json::Value;
use willrun::engine::snapshot::{CONFIG_MAPS, RESOURCES, Reach, Resource, Snapshot};
use willrun::kube::Kind;

use crate::Verdict;
use crate::arguments::namespace_name;
use crate::failure::Failure;

/// How many kubectl processes run at a time.
const READERS: usize = 4;

#[derive(Args)]
pub struct Arguments {
    /// The kubeconfig context [default: the current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The kubeconfig file [default: kubectl's]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Read quotas, queues and runtimes of this namespace alone [default: all that may be read]
    #[arg(long, short, value_name = "NAME", value_parser = namespace_name)]
    namespace: Option<String>,
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<Verdict, Failure> {
    let version = arguments.kubectl(&["version"]).map_err(Trouble::into_failure)?;
    let mut snapshot = Snapshot::new(version["serverVersion"]["gitVersion"].as_str().unwrap_or_default());
    let reader = Reader {
        arguments,
        own_namespace: arguments.namespace.clone().unwrap_or_else(|| arguments.context_namespace()),
    };
    let lists: Vec<_> = RESOURCES.into_iter().flat_map(lists_of).collect();
    for batch in lists.chunks(READERS) {
        let readings: Vec<_> = thread::scope(|scope| {
            let running: Vec<_> = batch.iter().map(|list| scope.spawn(|| reader.read(*list))).collect();
            running.into_iter().filter_map(|thread| thread.join().ok()).collect()
        });
        for (&List { resource, .. }, reading) in batch.iter().zip(readings) {
            let (objects, reach) = reading.map_err(Trouble::into_failure)?;
            if reach == Reach::OneNamespace && arguments.namespace.is_none() && resource.kind != Kind::ConfigMap {
                snapshot.note_gap(format!(
                    "could read {} only for namespace {}",
                    resource.name(),
                    reader.own_namespace
                ));
            }
            snapshot.add(resource, &objects, reach);
        }
    }
    for wanted in snapshot.wanted_parameters() {
        let everywhere: &[&str] = if wanted.is_namespaced { &["--all-namespaces"] } else { &[] };
        match reader.get(&wanted.resource, everywhere) {
            Ok(objects) => snapshot.add_parameters(&wanted, &objects),
            Err(trouble) => snapshot.note_gap(format!("could not read {}: {}", wanted.resource, trouble.reason())),
        }
    }
    match reader.get("deployments.apps", &["--all-namespaces"]) {
        Ok(deployments) => snapshot.add_operators(&deployments),
        Err(Trouble::NotServed) => {}
        Err(trouble) => {
            snapshot.note_gap(format!("could not read deployments.apps for operators' versions: {}", trouble.reason()));
        }
    }
    for gap in snapshot.gaps() {
        let _ = writeln!(std::io::stderr(), "willrun: {gap}");
    }
    write!(out, "{snapshot}")?;
    Ok(Verdict::Passed)
}

/// What one call of kubectl asks for.
#[derive(Clone, Copy)]
struct List {
    resource: Resource,
    /// The one name that is wanted, and the namespace to try if not all may be read.
    only: Option<(&'static str, &'static str)>,
}

fn lists_of(resource: Resource) -> Vec<List> {
    match resource.kind {
        Kind::ConfigMap => CONFIG_MAPS.map(|only| List { resource, only: Some(only) }).into(),
        _ => vec![List { resource, only: None }],
    }
}

enum Trouble {
    NoKubectl,
    Forbidden,
    NotServed,
    /// The server answered, with this error.
    Server(String),
    Other(String),
}

impl Trouble {
    /// kubectl logs its retries first, and gives its verdict last.
    fn from_stderr(stderr: &str) -> Self {
        let line = stderr.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it failed without a word");
        if line.contains("(Forbidden)") {
            Self::Forbidden
        } else if line.contains("doesn't have a resource type") {
            Self::NotServed
        } else if line.starts_with("Error from server") {
            Self::Server(line.to_owned())
        } else {
            Self::Other(line.trim_start_matches("error: ").to_owned())
        }
    }

    fn reason(&self) -> &str {
        match self {
            Self::NoKubectl => "kubectl is not on the PATH",
            Self::Forbidden => "not allowed",
            Self::NotServed => "the cluster does not serve it",
            Self::Server(reason) | Self::Other(reason) => reason,
        }
    }

    fn into_failure(self) -> Failure {
        Failure::Input(format!("cannot read the cluster: {}", self.reason()))
    }
}

impl Arguments {
    /// Values are joined to their flags, so that none can be read as a flag itself.
    fn kubectl(&self, words: &[&str]) -> Result<Value, Trouble> {
        let mut command = Command::new("kubectl");
        command.args(self.context.iter().map(|context| format!("--context={context}")));
        if let Some(file) = &self.kubeconfig {
            let mut flag = std::ffi::OsString::from("--kubeconfig=");
            flag.push(file);
            command.arg(flag);
        }
        // A credential plugin may need to ask the user.
        let output = command.args(words).arg("--output=json").stdin(Stdio::inherit()).output();
        let output = output.map_err(|error| match error.kind() {
            ErrorKind::NotFound => Trouble::NoKubectl,
            _ => Trouble::Other(format!("kubectl does not start: {error}")),
        })?;
        if !output.status.success() {
            return Err(Trouble::from_stderr(&String::from_utf8_lossy(&output.stderr)));
        }
        serde_json::from_slice(&output.stdout)
            .map_err(|error| Trouble::Other(format!("kubectl printed no JSON: {error}")))
    }

    fn context_namespace(&self) -> String {
        let config = self.kubectl(&["config", "view", "--minify"]).unwrap_or_default();
        let written = config["contexts"][0]["context"]["namespace"].as_str();
        written.and_then(|name| namespace_name(name).ok()).unwrap_or_else(|| "default".to_owned())
    }
}

struct Reader<'r> {
    arguments: &'r Arguments,
    /// The namespace to read when not all are wanted, or allowed.
    own_namespace: String,
}

impl Reader<'_> {
    /// Fails only when the cluster no longer answers.
    fn read(&self, List { resource, only }: List) -> Result<(Vec<Value>, Reach), Trouble> {
        let (wide, narrow) = match (only, resource.kind) {
            (Some((name, namespace)), _) => {
                let only = format!("--field-selector=metadata.name={name}");
                (vec![only.clone(), "--all-namespaces".to_owned()], vec![only, format!("--namespace={namespace}")])
            }
            (_, Kind::Namespace) => (Vec::new(), vec![self.own_namespace.clone()]),
            (_, kind) if kind.is_namespaced() => {
                (vec!["--all-namespaces".to_owned()], vec![format!("--namespace={}", self.own_namespace)])
            }
            _ => (Vec::new(), Vec::new()),
        };
        let get = |flags: &[String], reach| {
            self.get(&resource.name(), &flags.iter().map(String::as_str).collect::<Vec<_>>())
                .map(|objects| (objects, reach))
        };
        let wants_all = narrow.is_empty() || self.arguments.namespace.is_none() || resource.kind == Kind::ConfigMap;
        let reading = match wants_all.then(|| get(&wide, Reach::Everything)) {
            Some(Err(Trouble::Forbidden)) | None if !narrow.is_empty() => get(&narrow, Reach::OneNamespace),
            reading => reading.unwrap_or(Err(Trouble::Forbidden)),
        };
        match reading {
            Err(Trouble::NotServed) => Ok((Vec::new(), Reach::NotServed)),
            Err(trouble @ (Trouble::Forbidden | Trouble::Server(_))) => {
                Ok((Vec::new(), Reach::Nothing(trouble.reason().to_owned())))
            }
            reading => reading,
        }
    }

    fn get(&self, resource: &str, flags: &[&str]) -> Result<Vec<Value>, Trouble> {
        let mut answer = self.arguments.kubectl(&[&["get", resource], flags].concat())?;
        Ok(match answer.get_mut("items").map(Value::take) {
            Some(Value::Array(items)) => items,
            _ => vec![answer],
        })
    }
}
