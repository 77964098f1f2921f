//! Names and amounts, as findings and plans word them.

use crate::diagnostic::words::quote;
use crate::kube::{Quantity, label, resource};

/// A name as it is if it can only be read as one word, and else in quotes.
pub fn plain(name: &str) -> String {
    if label::check_key(name).is_ok() { name.to_owned() } else { quote(name) }
}

/// "96 CPUs", "16Gi of memory", "9 nvidia.com/gpu"
pub fn amount(name: &str, quantity: Quantity) -> String {
    let shown = resource::show(name, quantity);
    match name {
        resource::CPU if quantity == Quantity::units(1) => "1 CPU".to_owned(),
        resource::CPU => format!("{shown} CPUs"),
        _ if resource::is_bytes(name) => format!("{shown} of {}", plain(name)),
        _ => format!("{shown} {}", plain(name)),
    }
}
