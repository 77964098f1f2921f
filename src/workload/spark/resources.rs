//! From Spark's cores and JVM sizes to a pod's requests.

use super::Role;
use crate::document::{Lookup, Node};
use crate::kube::Quantity;

pub const MEBIBYTE: u64 = 1 << 20;
const DEFAULT_HEAP_MIB: u64 = 1024;
const LEAST_OVERHEAD_MIB: u64 = 384;

/// Bytes, from whole digits and a unit such as `m` or `GB`. Every unit is a power of 1024.
pub fn jvm_size(text: &str, bytes_without_unit: u64) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let factor = match unit {
        "" => bytes_without_unit,
        "b" => 1,
        _ => {
            1 << (10
                * (["k", "m", "g", "t", "p"].iter().position(|&u| u == unit.strip_suffix('b').unwrap_or(unit))? + 1))
        }
    };
    Some(digits.parse::<u64>().ok()?.saturating_mul(factor))
}

fn mebibytes(size: Option<Node<'_>>) -> Option<u64> {
    Some(jvm_size(size.str()?, MEBIBYTE)? / MEBIBYTE)
}

impl<'a> Role<'a> {
    /// Where the CPU request is written. With none it is 1.
    pub fn cpu_request(self) -> Option<Node<'a>> {
        self.setting("coreRequest", "spark.kubernetes", "request.cores")
            .or_else(|| self.setting("cores", "spark", "cores"))
    }

    pub fn cpu_limit(self) -> Option<Node<'a>> {
        self.setting("coreLimit", "spark.kubernetes", "limit.cores")
    }

    pub fn cpus(self) -> Option<Quantity> {
        self.cpu_request().map_or(Some(Quantity::units(1)), Quantity::from_node)
    }

    pub fn heap(self) -> Option<Node<'a>> {
        self.setting("memory", "spark", "memory")
    }

    pub fn overhead(self) -> Option<Node<'a>> {
        self.setting("memoryOverhead", "spark", "memoryOverhead")
    }

    pub fn overhead_factor(self) -> Option<Node<'a>> {
        let application = self.application;
        application
            .conf(&format!("spark.{}.memoryOverheadFactor", self.name()))
            .or_else(|| application.spec.get("memoryOverheadFactor"))
            .or_else(|| application.conf("spark.kubernetes.memoryOverheadFactor"))
    }

    /// Heap, overhead and what an executor keeps outside the heap. `None` if a size cannot be read.
    pub fn memory(self) -> Option<Quantity> {
        let application = self.application;
        let language = application.spec.get("type").str();
        let heap = self.heap().map_or(Some(DEFAULT_HEAP_MIB), |size| mebibytes(Some(size)))?;
        let overhead = match (self.overhead(), self.overhead_factor()) {
            (Some(size), _) => mebibytes(Some(size))?,
            (None, factor) => {
                let usual = if matches!(language, Some("Python" | "R")) { 0.4 } else { 0.1 };
                let factor: f64 = factor.map_or(Some(usual), |factor| factor.text().trim().parse().ok())?;
                let least = mebibytes(application.conf(&format!("spark.{}.minMemoryOverhead", self.name())));
                // In floating point, because Spark does it so.
                ((factor * heap as f64) as u64).max(least.unwrap_or(LEAST_OVERHEAD_MIB))
            }
        };
        let python = if language == Some("Python") { application.conf("spark.executor.pyspark.memory") } else { None };
        let off_heap = if application.is_on("spark.memory.offHeap.enabled") {
            application.conf("spark.memory.offHeap.size")
        } else {
            None
        };
        let off_heap = off_heap.str().and_then(|size| jvm_size(size, 1)).map(|bytes| bytes / MEBIBYTE);
        let outside = if self.is_driver() { [None; 2] } else { [mebibytes(python), off_heap] };
        Some(
            [heap, overhead]
                .into_iter()
                .chain(outside.into_iter().flatten())
                .map(|size| Quantity::mebibytes(1) * size)
                .sum(),
        )
    }

    /// A JVM size in lower case, or a Kubernetes quantity.
    pub fn memory_limit(self) -> Option<(Node<'a>, Option<Quantity>)> {
        let node = self.node.get("memoryLimit").filter(|node| node.str().is_some())?;
        let as_jvm = if node.text().contains(char::is_uppercase) { None } else { jvm_size(node.text(), 1) };
        Some((node, as_jvm.map(|bytes| Quantity::units(1) * bytes).or_else(|| Quantity::parse(node.text()))))
    }
}
