//! Kubernetes' named formats. A fault is described in our own words.

use super::{Answer, Library, parse_timestamp};
use crate::cel::meter::{Fault, Meter};
use crate::cel::value::Value::{self, Format, Str};
use crate::kube::label;
use crate::kube::name::Shape;

pub(super) const LIBRARY: Library = Library {
    signatures: "format.named/1 .validate/1 format.dns1123Label/0 format.dns1123Subdomain/0 format.dns1035Label/0 \
        format.dns1123LabelPrefix/0 format.dns1123SubdomainPrefix/0 format.dns1035LabelPrefix/0 format.qualifiedName/0 \
        format.labelValue/0 format.uri/0 format.uuid/0 format.byte/0 format.date/0 format.datetime/0",
    call,
};

fn call<'a>(meter: &Meter<'a>, name: &str, operands: &[Value<'a>]) -> Answer<'a> {
    Ok(match (name, operands) {
        ("format.named", [Str(name)]) => Some(meter.optional(named(name))),
        ("validate", [Format(format), Str(text)]) => {
            let is_valid = accepts(format, text).ok_or(Fault::Unknown("a named format that willrun lacks"))?;
            let faults = meter.list(&[meter.string(&format!("must have the format {format}"))?])?;
            Some(meter.optional((!is_valid).then_some(faults)))
        }
        (_, []) => name.strip_prefix("format.").and_then(named),
        _ => None,
    })
}

fn named<'a>(name: &str) -> Option<Value<'a>> {
    let mut names = LIBRARY.signatures.split(' ').filter_map(|entry| entry.strip_prefix("format.")?.strip_suffix("/0"));
    names.find(|known| *known == name).map(Format)
}

fn accepts(format: &str, text: &str) -> Option<bool> {
    if let Some(whole) = format.strip_suffix("Prefix") {
        // To allow a final `-`, Kubernetes puts `a` in place of the last two characters.
        let stem = text.strip_suffix('-').filter(|stem| !stem.is_empty());
        let completed = stem.map(|stem| format!("{}a", &stem[..stem.floor_char_boundary(stem.len() - 1)]));
        return accepts(whole, completed.as_deref().unwrap_or(text));
    }
    Some(match format {
        "dns1123Label" => Shape::DnsLabel.check(text).is_ok(),
        "dns1123Subdomain" => Shape::DnsSubdomain.check(text).is_ok(),
        "dns1035Label" => Shape::Dns1035Label.check(text).is_ok(),
        "qualifiedName" => label::check_key(text).is_ok(),
        "labelValue" => label::check_value(text).is_ok(),
        "date" => parse_timestamp(&format!("{text}T00:00:00Z")).is_some(),
        "datetime" => parse_timestamp(&text.to_ascii_uppercase()).is_some(),
        _ => return None,
    })
}
