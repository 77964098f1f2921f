//! What a container may do, as far as the words of its commands show.
//!
//! A sign is a whole word, or a whole part of a name. Folders, comments and what `echo` prints are never signs.

use super::declaration::Role;
use super::uses::code_lines;
use super::{Access, Meaning, Process, base_name, items, known};
use crate::document::text::ByteSet;
use crate::document::{Lookup, Node};
use crate::kube::Container;

/// The runs of letters and digits in a name: `--use_gloo` has `use` and `gloo`.
pub(crate) fn parts(name: &str) -> impl Iterator<Item = &str> {
    ByteSet::ALPHANUMERIC.runs(name)
}

/// Cuts a text, which may be code in any language, at blanks, quotes and brackets.
fn words(text: &str) -> impl Iterator<Item = &str> {
    static IN_WORD: ByteSet = ByteSet::of(b" \t\r\"'`()[]<>,;|&").inverse();
    code_lines(text).flat_map(|line| IN_WORD.runs(line))
}

impl<'a> Process<'a> {
    /// The words of all that it may run, with variables expanded. A program that we do not know may run its arguments.
    fn words(&self) -> impl Iterator<Item = &str> {
        let commands = self.line.commands.iter().filter(|command| command.path != "echo");
        let read = commands.flat_map(|command| {
            std::iter::once(&*command.path).chain(command.arguments.iter().map(|word| &*word.text))
        });
        let unread = self.line.unread.iter().map(String::as_str);
        // A line that holds no script and no known program is not read into commands.
        let plain = self.line.commands.is_empty().then(|| self.items().map(Node::text)).into_iter().flatten();
        read.chain(unread).chain(plain).flat_map(words)
    }

    /// An option, a value or a file has this part in its name, or a variable is set to it.
    fn names(&self, wanted: &str) -> bool {
        let is_it = |part: &str| part.eq_ignore_ascii_case(wanted);
        let is_value = |value: &str| value.split([':', ',']).any(is_it);
        self.words().any(|word| parts(base_name(word)).any(is_it))
            || self.variable_uses().any(|it| matches!(it.access, Access::Set(value) if is_value(value)))
    }

    /// Package managers are many and take options anywhere, but share the subcommand `install`. A script that is named
    /// so counts too.
    pub(super) fn may_install_packages(&self) -> bool {
        let is_named_so = |path: &str| parts(base_name(path)).any(|it| it.starts_with("install"));
        self.line.commands.iter().any(|command| is_named_so(&command.path))
            || self.words().any(|word| word == "install" || (word.ends_with(".sh") && is_named_so(word)))
    }

    /// It may start, join or call a Ray cluster.
    pub(crate) fn may_run_ray(&self) -> bool {
        let next_words = self.words().skip(1).chain([""]);
        self.line.commands.iter().any(|command| matches!(command.declared.role, Role::RayClient))
            || self.words().zip(next_words).any(|(word, next)| {
                known::find(word, next).is_some_and(|(program, _)| matches!(program.role, Role::RayClient))
            })
    }

    pub(crate) fn may_start_sshd(&self) -> bool {
        self.names("sshd") || self.names("ssh")
    }

    pub(crate) fn may_use_gloo(&self) -> bool {
        self.names("gloo")
    }

    pub(crate) fn may_use_nccl(&self) -> bool {
        self.names("nccl") || self.variable_uses().any(|it| it.has_part("NCCL"))
    }

    /// Open MPI takes this as an option, as a mapping policy, and as a parameter in a variable or a file.
    pub(crate) fn may_oversubscribe(&self) -> bool {
        const SIGN: &str = "oversubscribe";
        self.names(SIGN) || self.variable_uses().any(|it| it.has_part("MCA") && it.has_part(SIGN))
    }

    /// An option, a setting or a variable is named like one that tells the ranks where to meet.
    pub(crate) fn names_rendezvous(&self) -> bool {
        let is_sign = |name: &str| {
            let mut pairs = parts(name).zip(parts(name).skip(1).chain([""]));
            pairs.any(|pair| matches!(pair, ("master" | "rdzv", _) | ("init", "method")))
        };
        let mut names = self.words().filter_map(|word| match word.split_once('=') {
            Some((name, _)) => Some(name),
            None => word.strip_prefix('-'),
        });
        self.line.commands.iter().any(|command| command.has(Meaning::MasterAddress))
            || names.any(|name| is_sign(base_name(name)))
            || self.variable_uses().any(|it| it.has_part("MASTER") || it.has_part("RDZV"))
    }

    pub(crate) fn names_model(&self) -> bool {
        self.any_option(Meaning::Model).is_some()
            || self.variable_uses().any(|it| it.has_part("MODEL") || it.has_part("MODELS"))
    }

    /// The item or value that names a file in this folder, which ends with a slash.
    pub(crate) fn path_in(&self, folder: &str) -> Option<Node<'a>> {
        let mut texts = self.items().chain(self.entrypoint).chain(env_values(self.container));
        texts.find(|node| values(node.text()).any(|value| value.starts_with(folder)))
    }

    /// It names the first pod behind this headless Service, as `set-0.service` does.
    pub(crate) fn names_first_pod_of(&self, service: &str) -> bool {
        hosts(self.container).any(|host| {
            let mut labels = host.split('.');
            labels.next().is_some_and(|pod| pod.ends_with("-0")) && labels.next() == Some(service)
        })
    }
}

fn env_values<'a>(container: &Container<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    container.get("env").items().filter_map(|item| item.get("value"))
}

/// The words of a text, with options cut from their values.
fn values(text: &str) -> impl Iterator<Item = &str> {
    words(text).flat_map(|word| word.split('='))
}

/// What may be the hosts of addresses in the container's command and variables.
fn hosts<'a>(container: &Container<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    items(container).chain(env_values(container)).flat_map(|node| values(node.text())).flat_map(|address| {
        let address = address.split_once("://").map_or(address, |(_, rest)| rest);
        address.split('/').next().unwrap_or_default().split([':', '@', '}'])
    })
}

/// The container names a host that only the cluster's DNS knows, such as `minio.ml.svc`.
pub(crate) fn names_cluster_host(container: &Container) -> bool {
    hosts(container).any(|host| host.split('.').skip(1).any(|label| label == "svc"))
}

/// A probe's command has a URL, or calls an HTTP library.
pub(crate) fn sends_http(command: Option<Node>) -> bool {
    let mut words = command.items().flat_map(|item| values(item.text()));
    words.any(|word| matches!(word.split([':', '.']).next(), Some("http" | "https" | "httpx")))
}
