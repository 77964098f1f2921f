//! Image references: `[host[:port]/]path[:tag][@digest]`.

/// The parts of a reference. Any text splits; nothing here says that it is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image<'a> {
    pub host: Option<&'a str>,
    pub path: &'a str,
    pub tag: Option<&'a str>,
    pub digest: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub fn split(reference: &'a str) -> Self {
        let cut = |text: &'a str, at: char| text.split_once(at).map_or((text, None), |(a, b)| (a, Some(b)));
        let is_host = |first: &str| {
            first == "localhost" || first.contains(|c: char| c == '.' || c == ':' || c.is_ascii_uppercase())
        };
        let (named, digest) = cut(reference, '@');
        let (host, rest) = match named.split_once('/') {
            Some((first, rest)) if is_host(first) => (Some(first), rest),
            _ => (None, named),
        };
        let (path, tag) = cut(rest, ':');
        Self { host, path, tag, digest }
    }

    /// The last segment of the path. What stands before it changes when an image is mirrored.
    pub fn name(self) -> &'a str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }

    /// The words of the name and then of the tag: `tf2-gpu:2.14` has `tf2`, `gpu`, `2` and `14`.
    pub fn tokens(self) -> impl Iterator<Item = &'a str> {
        let words = |part: &'a str| part.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words(self.name()).chain(words(self.tag.unwrap_or_default()))
    }
}
