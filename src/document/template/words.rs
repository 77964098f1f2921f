//! Finds the placeholders that have no marks: the capital words of guides, which sed or the reader replaces.

use std::ops::Range;

use crate::document::text::ByteSet;

static IN_WORD: ByteSet = ByteSet::DIGITS.and_range(b'A', b'Z').and(b"_");

/// A word with one of these parts says what belongs in its place.
const TELLING: &str = "ACCOUNT ADDRESS BUCKET CAPACITY CHANGE CLASS CLUSTER COUNT DOMAIN ENDPOINT ENV FILLED FIXME GPUS \
                       GSA HERE ID IMAGE INSERT INSTANCE KSA LABEL LOCATION MY NAME NAMESPACE NODEPOOL NODES NUM NUMBER \
                       OWNER PLACEHOLDER POLICY PORT PROJECT PVC REGION REGISTRY REPLACE REPLICAS REPO REPOSITORY \
                       RESERVATION SIZE TAG TBD TODO TOPOLOGY TYPE URI URL USER VERSION WORKERS XXX YOUR ZONE";

/// These are values themselves, in the wrong case or the wrong place.
const ORDINARY: &str = "ALL AMD AUTO CAPACITY_BLOCK CLUSTER_FIRST CLUSTER_FIRST_WITH_HOST_NET CUDA GRPC HTTP HTTPS \
                        INTEL MAX NONE NVIDIA ON_DEMAND SPOT TCP UDP";

/// The same, where the parts are run together or in lower case.
const TELLING_STARTS: [&str; 7] = ["your", "changeme", "change-me", "change_me", "replace", "placeholder", "xxx"];

pub(super) struct Word<'t> {
    pub range: Range<usize>,
    pub text: &'t str,
}

impl Word<'_> {
    /// As `YOUR_BUCKET` is, and `FLASH_ATTN` is not.
    pub fn is_telling(&self) -> bool {
        let is_telling = |part: &str| {
            TELLING.split(' ').any(|known| known == part) || part.ends_with("NAME") || asks_to_be_replaced(part)
        };
        self.text.starts_with("V_") || self.text.split('_').any(is_telling)
    }

    pub fn is_ordinary(&self) -> bool {
        ORDINARY.split(' ').any(|known| known == self.text)
    }

    /// As `WANDB_SECRET` does. `HF_TOKEN` names a key in one.
    pub fn names_object(&self) -> bool {
        matches!(self.text.rsplit('_').next(), Some("SECRET" | "SECRETS" | "CONFIG" | "CONFIGMAP" | "MAP"))
    }

    /// As `CPU_LIMIT` has, and `Q4_K_M` has not.
    pub fn has_several_parts(&self) -> bool {
        self.text.trim_end_matches('_').contains('_') && self.text.split('_').any(is_letters)
    }
}

pub(super) fn is_letters(part: &str) -> bool {
    part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// As `your-bucket` and `changeme` do.
pub(super) fn asks_to_be_replaced(text: &str) -> bool {
    TELLING_STARTS.iter().any(|start| text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start)))
}

/// A note in the place of a value: `< your folder >`, `SET BY THE OPERATOR`.
pub(super) fn is_instruction(text: &str) -> bool {
    let is_shouted = text.contains(' ') && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b' ');
    (text.starts_with('<') && text.ends_with('>'))
        || (is_shouted && text.split(' ').any(|word| matches!(word, "BY" | "FILLED" | "HERE" | "YOUR")))
}

/// The words in capitals, but for those that name a variable: `$NAME`, `${NAME}`, `$(NAME)`, `NAME=`.
pub(super) fn capital_words(text: &str) -> impl Iterator<Item = Word<'_>> {
    IN_WORD.runs(text).filter_map(move |run| {
        let word = run.trim_start_matches('_');
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        let is_variable = after.starts_with('=') || before.trim_end_matches(['{', '(']).ends_with('$');
        // `DISK_SIZEGi` has a unit.
        let is_whole = !before.ends_with(|last: char| last.is_ascii_alphanumeric())
            && (!after.starts_with(|next: char| next.is_ascii_lowercase()) || (after == "i" && word.len() > 4));
        let is_word = word.len() > 1 && word.starts_with(|first: char| first.is_ascii_uppercase());
        (is_word && is_whole && !is_variable).then(|| Word { range: start..start + word.len(), text: word })
    })
}
