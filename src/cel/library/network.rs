//! IP addresses and networks.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{Answer, Library, not_a};
use crate::cel::meter::Meter;
use crate::cel::value::Value::{self, Bool, Cidr, Int, Ip, Str};

pub(super) const LIBRARY: Library = Library {
    signatures: "ip/1 isIP/1 ip.isCanonical/1 .family/0 .isUnspecified/0 .isLoopback/0 .isLinkLocalMulticast/0 \
        .isLinkLocalUnicast/0 .isGlobalUnicast/0 cidr/1 isCIDR/1 .containsIP/1 .containsCIDR/1 .ip/0 .masked/0 \
        .prefixLength/0",
    call,
};

fn call<'a>(meter: &Meter<'a>, name: &str, operands: &[Value<'a>]) -> Answer<'a> {
    let ip = |text: &str| parse_address(text).ok_or_else(|| not_a(meter, "an IP address", text));
    let cidr = |text: &str| parse_network(text).ok_or_else(|| not_a(meter, "a CIDR range", text));
    let holds =
        |outer, bits, (inner, inner_bits)| Bool(inner_bits >= bits && masked(inner, bits) == masked(outer, bits));
    Ok(Some(match (name, operands) {
        ("ip", [Str(text)]) => Ip(ip(text)?),
        ("isIP", [Str(text)]) => Bool(parse_address(text).is_some()),
        ("ip.isCanonical", [Str(text)]) => Bool(ip(text)?.to_string() == *text),
        ("family", [Ip(address)]) => Int(if address.is_ipv4() { 4 } else { 6 }),
        (_, &[Ip(address)]) => return Ok(is_of_class(name, address).map(Bool)),
        ("cidr", [Str(text)]) => cidr(text).map(|(address, bits)| Cidr(address, bits))?,
        ("isCIDR", [Str(text)]) => Bool(parse_network(text).is_some()),
        ("ip", &[Cidr(address, _)]) => Ip(address),
        ("masked", &[Cidr(address, bits)]) => Cidr(masked(address, bits), bits),
        ("prefixLength", &[Cidr(_, bits)]) => Int(bits.into()),
        ("containsIP", &[Cidr(outer, bits), Ip(inner)]) => holds(outer, bits, (inner, bits)),
        ("containsIP", &[Cidr(outer, bits), Str(text)]) => holds(outer, bits, (ip(text)?, bits)),
        ("containsCIDR", &[Cidr(outer, bits), Cidr(inner, inner_bits)]) => holds(outer, bits, (inner, inner_bits)),
        ("containsCIDR", &[Cidr(outer, bits), Str(text)]) => holds(outer, bits, cidr(text)?),
        _ => return Ok(None),
    }))
}

/// Kubernetes refuses an IPv4 address that is written as IPv6.
fn parse_address(text: &str) -> Option<IpAddr> {
    text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address)
}

fn parse_network(text: &str) -> Option<(IpAddr, u8)> {
    let (address, length) = text.split_once('/')?;
    let (address, bits) = (parse_address(address)?, length.parse::<u8>().ok()?);
    (bits <= if address.is_ipv4() { 32 } else { 128 } && bits.to_string() == length).then_some((address, bits))
}

fn masked(address: IpAddr, bits: u8) -> IpAddr {
    match address {
        IpAddr::V4(v4) => Ipv4Addr::from_bits(v4.to_bits() & !u32::MAX.unbounded_shr(bits.into())).into(),
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() & !u128::MAX.unbounded_shr(bits.into())).into(),
    }
}

fn is_of_class(name: &str, address: IpAddr) -> Option<bool> {
    let (is_link_local, is_link_multicast, is_broadcast) = match address {
        IpAddr::V4(v4) => (v4.is_link_local(), v4.octets().starts_with(&[224, 0, 0]), v4.is_broadcast()),
        IpAddr::V6(v6) => (v6.is_unicast_link_local(), v6.segments()[0] & 0xff0f == 0xff02, false),
    };
    let is_special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
    Some(match name {
        "isUnspecified" => address.is_unspecified(),
        "isLoopback" => address.is_loopback(),
        "isLinkLocalUnicast" => is_link_local,
        "isLinkLocalMulticast" => is_link_multicast,
        "isGlobalUnicast" => !(is_special || is_link_local || is_broadcast),
        _ => return None,
    })
}
