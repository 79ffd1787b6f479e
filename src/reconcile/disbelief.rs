//! What a crawl cannot change: anything if it is suspect, and otherwise what is excluded.

use regex::Regex;

use super::{Fate, Row};
use crate::address::matches_any;
use crate::format::{Doubt, Sign};

/// Takes back all that a suspect crawl would change, and keeps each of its answers in the log.
pub(crate) fn disbelieve(rows: &mut [Row<'_>], sign: Sign) {
    for row in rows {
        let received = row.adopted.take().or(row.unadopted.take());
        (row.parsed, row.orphan) = (None, row.before.is_some_and(|entry| entry.orphan));
        row.fate = match (row.before, received) {
            (None, received) => {
                row.adopted = received;
                Fate::NewError(Some(Doubt::Suspect(sign)))
            }
            (Some(before), received) => {
                let best = received.as_ref().map(|own| &own.answer);
                row.others.retain(|other| Some(&other.answer) != best);
                row.others.extend(received.map(|own| *own));
                match row.fate {
                    Fate::Doubted(Doubt::Excluded) => row.fate,
                    _ if before.stands() => Fate::Doubted(Doubt::Suspect(sign)),
                    _ => Fate::StillAbsent,
                }
            }
        };
    }
}

/// A URL that `patterns` keep out is lacking for that reason, and so is never deleted.
pub(crate) fn spare_excluded(rows: &mut [Row<'_>], patterns: &[Regex]) {
    for row in rows
        .iter_mut()
        .filter(|row| row.fate == Fate::Doubted(Doubt::NotReached))
    {
        let url = row.before.map_or("", |entry| &entry.answer.url);
        if matches_any(patterns, url) {
            row.fate = Fate::Doubted(Doubt::Excluded);
        }
    }
}
