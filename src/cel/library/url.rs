//! URLs. Go's parser has many corners, so only the plain forms are read, and the rest are unknown.

use super::{Answer, Library, not_a};
use crate::cel::meter::{Fault, Meter, Outcome};
use crate::cel::value::Value::{self, Bool, Str};

pub(super) const LIBRARY: Library = Library {
    signatures: "url/1 isURL/1 .getScheme/0 .getHost/0 .getHostname/0 .getPort/0 .getEscapedPath/0 .getQuery/0",
    call,
};

const UNUSUAL: Fault<'static> = Fault::Unknown("how Go reads an unusual URL");

#[derive(Clone, Copy)]
pub struct Url<'a> {
    pub text: &'a str,
    scheme: &'a str,
    host: &'a str,
    path: &'a str,
    query: &'a str,
}

fn call<'a>(meter: &Meter<'a>, name: &str, operands: &[Value<'a>]) -> Answer<'a> {
    Ok(Some(match (name, operands) {
        ("isURL", [Str(text)]) => Bool(Url::parse(text)?.is_some()),
        ("url", [Str(text)]) => Value::Url(meter.keep(Url::parse(text)?.ok_or_else(|| not_a(meter, "a URL", text))?)),
        ("getScheme", [Value::Url(url)]) => meter.string(&url.scheme.to_ascii_lowercase())?,
        ("getHost", [Value::Url(url)]) => Str(url.host),
        ("getHostname", [Value::Url(url)]) => Str(url.name_and_port().0.trim_matches(['[', ']'])),
        ("getPort", [Value::Url(url)]) => Str(url.name_and_port().1),
        ("getEscapedPath", [Value::Url(url)]) => meter.string(&url.path.replace(' ', "%20"))?,
        ("getQuery", [Value::Url(url)]) => query(meter, url.query)?,
        _ => return Ok(None),
    }))
}

fn is_made_of(text: &str, marks: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

impl<'a> Url<'a> {
    /// An absolute URL or an absolute path. `None` if it is surely neither.
    fn parse(text: &'a str) -> Outcome<'a, Option<Self>> {
        let cut = |text: &'a str, mark| text.split_once(mark).unwrap_or((text, ""));
        let is_scheme = |word: &str| word.starts_with(|c: char| c.is_ascii_alphabetic()) && is_made_of(word, "+-.");
        let (located, query) = cut(cut(text, '#').0, '?');
        let (scheme, (host, path)) = match located.split_once(':') {
            Some((scheme, rest)) if is_scheme(scheme) => {
                let rest = rest.strip_prefix("//").ok_or(UNUSUAL)?;
                (scheme, rest.split_at(rest.find('/').unwrap_or(rest.len())))
            }
            _ if text.starts_with("//") || text == "*" => return Err(UNUSUAL),
            _ if text.starts_with('/') => ("", ("", located)),
            _ => return Ok(None),
        };
        let url = Self { text, scheme, host, path, query };
        let (name, port) = url.name_and_port();
        let literal = name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
        let is_plain = literal.map_or(is_made_of(name, "-._"), |it| it.parse::<std::net::Ipv6Addr>().is_ok())
            && port.bytes().all(|byte| byte.is_ascii_digit())
            && is_made_of(path, "-._~$&+,/:;=@ ")
            && !(path.is_empty() && text.contains('#'))
            && !text.contains(|c: char| c.is_control() || c == '%');
        if is_plain { Ok(Some(url)) } else { Err(UNUSUAL) }
    }

    fn name_and_port(&self) -> (&'a str, &'a str) {
        match self.host.rsplit_once(':') {
            Some(parts) if !self.host.ends_with(']') => parts,
            _ => (self.host, ""),
        }
    }
}

fn query<'a>(meter: &Meter<'a>, query: &'a str) -> Outcome<'a> {
    if query.contains(['+', ';']) {
        return Err(UNUSUAL);
    }
    let pairs =
        || query.split('&').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let mut entries = Vec::new();
    for (position, (key, _)) in pairs().enumerate() {
        meter.charge_bytes(query.len())?;
        if pairs().take(position).all(|(earlier, _)| earlier != key) {
            entries.push((Str(key), meter.collect(&mut pairs().filter(|pair| pair.0 == key).map(|pair| Str(pair.1)))?));
        }
    }
    meter.slice(&entries).map(Value::Map)
}
