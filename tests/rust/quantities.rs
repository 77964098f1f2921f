//! Quantities are exact. The expected values are kube-apiserver 1.34's.

use crate::support::{check, container, plan};

fn with_request(resource: &str, amount: &str) -> String {
    container(&format!("resources: {{requests: {{{resource}: {amount}}}}}"))
}

fn request(resource: &str, amount: &str) -> String {
    plan(&with_request(resource, amount))["groups"][0]["requests"][resource].as_str().unwrap_or("unreadable").to_owned()
}

#[test]
fn every_notation_is_read_exactly() {
    let memory = [
        ("16k", "16k"),
        ("+4Gi", "4Gi"),
        (".5Gi", "512Mi"),
        ("4.Gi", "4Gi"),
        ("016Gi", "16Gi"),
        ("'16E9'", "16G"),
        ("1E", "1E"),
        ("' 16Gi'", "16Gi"),
        ("Gi", "0"),
        ("1.1Gi", "1181116006400m"),
        ("'9007199254740993'", "9007199254740993"),
        ("0x400", "1Ki"),
    ];
    for (written, exact) in memory {
        assert_eq!(request("memory", written), exact, "{written}");
    }
    for (written, exact) in
        [("0.1", "100m"), ("100u", "1m"), ("'1.0001'", "1001m"), ("15000m", "15"), ("'1e-999'", "1m")]
    {
        assert_eq!(request("cpu", written), exact, "{written}");
    }
}

#[test]
fn near_misses_are_refused() {
    for written in
        ["16GB", "16GiB", "16g", "16gi", "16K", "16ki", "'1,5'", "1e3Mi", "1e1.5", "16 Gi", "''", "1.2.3", "--1"]
    {
        assert_eq!(request("memory", written), "unreadable", "{written}");
        assert_eq!(check(with_request("memory", written)).report.summary.errors, 1, "{written}");
    }
}

#[test]
fn what_the_plan_prints_reads_back_as_itself() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let suffix = rng.choice(["", "m", "u", "n", "k", "M", "G", "P", "Ki", "Mi", "Gi", "Ti", "e3", "e-2"]).unwrap();
        let printed = request("memory", &format!("'{}.{}{suffix}'", rng.u32(..5000), rng.u32(..)));
        assert_ne!(printed, "unreadable");
        assert_eq!(request("memory", &format!("'{printed}'")), printed);
    }
}

#[test]
fn absurd_amounts_saturate() {
    for written in ["'1e2147483647'", &format!("'{}'", "9".repeat(5000)), "'99999999999999999999Ei'"] {
        assert!(request("memory", written).len() >= 19, "{written}");
    }
}
