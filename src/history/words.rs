//! Two texts compared word by word, for a terminal or a mail.

use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

const WORDS_AROUND: usize = 6;
const WORDS_IN_LEAD: usize = 3;

/// A stretch of words that differs.
pub(crate) struct WordChange {
    /// The last few words of its line before it.
    pub lead: String,
    /// With the words around it, as `within [-30-]{+14+} days`.
    pub marked: String,
}

pub(crate) fn word_changes(old: &str, new: &str) -> Vec<WordChange> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let mut changes = Vec::new();
    for op in capture_diff_slices(Algorithm::Patience, &old, &new) {
        let (tag, before, after) = op.as_tag_tuple();
        let mut compare = |before: Range<usize>, after: Range<usize>| {
            changes.extend(within(&old[before].join(" "), &new[after].join(" ")));
        };
        match tag {
            DiffTag::Equal => {}
            _ if before.len() == after.len() => {
                (before.zip(after)).for_each(|(a, b)| compare(a..a + 1, b..b + 1));
            }
            _ => compare(before, after),
        }
    }
    changes
}

fn within(old: &str, new: &str) -> Vec<WordChange> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_whitespace()));
    let marked = |op: &DiffOp| {
        let (before, after) = (old[op.old_range()].join(" "), new[op.new_range()].join(" "));
        match op.tag() {
            DiffTag::Equal => before,
            DiffTag::Delete => format!("[-{before}-]"),
            DiffTag::Insert => format!("{{+{after}+}}"),
            DiffTag::Replace => format!("[-{before}-]{{+{after}+}}"),
        }
    };
    let change = |ops: Vec<DiffOp>| {
        let first = ops.iter().find(|op| op.tag() != DiffTag::Equal);
        let start = first.map_or(0, |op| op.old_range().start);
        WordChange {
            lead: old[start.saturating_sub(WORDS_IN_LEAD)..start].join(" "),
            marked: Vec::from_iter(ops.iter().map(marked))
                .join(" ")
                .trim()
                .to_owned(),
        }
    };
    let ops = capture_diff_slices(Algorithm::Patience, &old, &new);
    group_diff_ops(ops, WORDS_AROUND)
        .into_iter()
        .map(change)
        .collect()
}
