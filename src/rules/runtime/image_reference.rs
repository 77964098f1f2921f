use crate::document::Lookup;
use crate::document::suspects::Suspect;
use crate::document::text::ByteSet;
use crate::kube::image::Image;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// An image reference cannot be parsed.
    ///
    /// The API server takes any text, and the pod then waits with `InvalidImageName`. A placeholder is a warning, since
    /// a tool may yet replace it.
    ///
    /// ```yaml fails container
    /// image: registry.example/Vision/train:1.0
    /// ```
    /// ```yaml passes container
    /// image: registry.example/vision/train:1.0
    /// ```
    id: "runtime/image-reference",
    severity: Error,
    gate: Start,
    follows: "the kubelet 1.34",
    checks: [Pod(check)],
}

static IN_WORD: ByteSet = ByteSet::ALPHANUMERIC.and(b"._-");

fn check(group: &Group, _: &Context, report: &mut Reporter) {
    for node in group
        .pod
        .containers
        .iter()
        .filter(|container| !container.is_operators_init())
        .filter_map(|container| container.get("image"))
    {
        // The API server itself refuses blanks at either end.
        let Some(text) = node.filled().filter(|text| text.trim() == *text) else { continue };
        // ko builds the package, and writes the image's name here as it applies the file.
        let Some(problem) = problem(text).filter(|_| !text.starts_with("ko://")) else { continue };
        let is_marker = |part: &str| {
            part.contains(|c: char| c.is_ascii_uppercase()) && !part.contains(|c: char| c.is_ascii_lowercase())
        };
        let is_placeholder = text.contains(['$', '<', '{', '[', '(', '%'])
            || text.contains("@@")
            || Image::split(text).path.split('/').any(is_marker);
        let problem = if is_placeholder { "looks like a placeholder" } else { problem };
        let help = Suspect::in_text(text).map_or("Write it as `host/path:tag`".to_owned(), |suspect| suspect.help());
        report
            .at(node, format!("{} {problem}, so the image is never pulled", node.describe()))
            .help(help)
            .warning_if(is_placeholder);
    }
}

fn problem(reference: &str) -> Option<&'static str> {
    let Image { host, path, tag, digest } = Image::split(reference);
    let is_host = |host: &str| {
        let (name, port) = host.split_once(':').unwrap_or((host, "0"));
        host.starts_with('[') || IN_WORD.has_all(name) && !port.is_empty() && ByteSet::DIGITS.has_all(port)
    };
    let is_tag = |tag: &str| (1..=128).contains(&tag.len()) && !tag.starts_with(['.', '-']) && IN_WORD.has_all(tag);
    let is_digest = |digest: &str| {
        let (algorithm, hex) = digest.split_once(':').unwrap_or_default();
        let is_hex = hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        is_hex && matches!((algorithm, hex.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128))
    };
    Some(match () {
        _ if host.is_some_and(|host| host.ends_with(':')) && path.starts_with('/') => "starts with a URL scheme",
        _ if !host.is_none_or(is_host) => "has a host that is not valid",
        _ if path.bytes().any(|byte| byte.is_ascii_uppercase()) => "has upper case in its path",
        _ if !path.split('/').all(is_path_part) => "has a path that is not valid",
        _ if !tag.is_none_or(is_tag) => "has a tag that is not valid",
        _ if !digest.is_none_or(is_digest) => "has a digest that is not valid",
        _ => return None,
    })
}

/// Runs of letters and digits, joined by `.`, `_`, `__` or dashes.
fn is_path_part(part: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    let is_joint = |joint: &str| matches!(joint, "." | "_" | "__") || joint.bytes().all(|byte| byte == b'-');
    part.starts_with(is_plain)
        && part.ends_with(is_plain)
        && (ByteSet::ALPHANUMERIC.has_all(part) || part.split(is_plain).all(is_joint))
}
