//! The chart above a timeline: when the site changed, and how much.
//!
//! Time runs to scale from the first snapshot to the last. Snapshots that fall in one column are
//! added up, so the chart has a bounded size.

use chrono::Datelike;
use serde::{Deserialize, Serialize};

use super::timeline::Summary;
use crate::format::SnapshotId;
use crate::language::Language;

const COLUMNS: i64 = 60;
const ROOMY_DISTANCE: f32 = 0.08;
const MOST_MARKS: usize = 5;
const DAY: i64 = 86_400;

/// All that the chart needs of a snapshot: how much it added, edited, removed and changed of shared
/// blocks, and whether it is suspect.
#[derive(Serialize, Deserialize)]
pub(super) struct Point(SnapshotId, [u64; 4], bool);

impl Point {
    pub fn of(summary: &Summary) -> Self {
        let tally = &summary.tally;
        let edited = tally.edits.content + tally.edits.media + tally.moved;
        let amounts = [
            tally.added,
            edited,
            tally.deleted,
            tally.edits.shared.min(1),
        ];
        Self(summary.id, amounts, summary.suspect.is_some())
    }

    pub fn id(&self) -> &SnapshotId {
        &self.0
    }
}

#[derive(Serialize)]
pub(super) struct Chart {
    columns: Vec<Column>,
    /// The columns lie far enough apart to be wide and to carry a number each.
    is_roomy: bool,
    /// A label and its place, in percent from the left.
    marks: Vec<(String, i64)>,
}

#[derive(Serialize)]
struct Column {
    /// From 0 to 1.
    place: f32,
    /// In percent of the tallest.
    height: u64,
    first: String,
    last: String,
    snapshots: usize,
    /// The snapshot in it that changed most.
    busiest: SnapshotId,
    /// Whether it holds only the first snapshot, which has nothing to differ from.
    is_start: bool,
    added: u64,
    edited: u64,
    removed: u64,
    /// A snapshot that changed shared blocks counts once, so that a footer dwarfs nothing.
    shared: u64,
    /// How many of its crawls are suspect. They changed nothing.
    suspect: usize,
}

impl Chart {
    /// None until there are two snapshots.
    pub fn of(language: Language, all: &[Point], name: &dyn Fn(&Point) -> String) -> Option<Self> {
        let [first, .., last] = all else { return None };
        let start = first.0.time().unix();
        let span = (last.0.time().unix() - start).max(1);
        let slot = |it: &Point| ((it.0.time().unix() - start) * COLUMNS + span / 2) / span;
        let groups = all.chunk_by(|one, other| slot(one) == slot(other));
        let mut columns: Vec<_> = groups
            .map(|group| {
                Column::of(
                    group,
                    first.0,
                    slot(&group[0]) as f32 / COLUMNS as f32,
                    name,
                )
            })
            .collect();
        let tallest = columns.iter().map(Column::total).max().unwrap_or_default();
        for column in &mut columns {
            column.height = (column.total() * 100).div_ceil(tallest.max(1));
        }
        let mut distances = columns.windows(2).map(|pair| pair[1].place - pair[0].place);
        Some(Self {
            is_roomy: distances.all(|distance| distance >= ROOMY_DISTANCE),
            columns,
            marks: marks(language, first.0, last.0),
        })
    }
}

impl Column {
    fn of(group: &[Point], start: SnapshotId, place: f32, name: &dyn Fn(&Point) -> String) -> Self {
        let later = || group.iter().filter(|point| point.0 != start);
        let sum = |kind: usize| later().map(|point| point.1[kind]).sum();
        let busiest = later().max_by_key(|it| (it.1.iter().sum::<u64>(), it.2));
        Self {
            place,
            height: 0,
            first: name(&group[0]),
            last: name(&group[group.len() - 1]),
            snapshots: group.len(),
            busiest: busiest.map_or(start, |point| point.0),
            is_start: busiest.is_none(),
            added: sum(0),
            edited: sum(1),
            removed: sum(2),
            shared: sum(3),
            suspect: group.iter().filter(|it| it.2).count(),
        }
    }

    fn total(&self) -> u64 {
        self.added + self.edited + self.removed + self.shared
    }
}

/// The starts of some years, or over a short span those of some months or days.
fn marks(language: Language, first: SnapshotId, last: SnapshotId) -> Vec<(String, i64)> {
    let (start, end) = (first.time().unix(), last.time().unix());
    let days = (start / DAY + 1..=end / DAY).filter_map(|day| {
        let date = chrono::DateTime::from_timestamp(day * DAY, 0)?;
        Some((date, (day * DAY - start) * 100 / (end - start)))
    });
    let (pattern, is_marked): (_, fn(&chrono::DateTime<chrono::Utc>) -> bool) =
        match (end - start) / DAY {
            ..62 => ("chart.day", |_| true),
            62..731 => ("chart.month", |date| date.day() == 1),
            _ => ("chart.year", |date| date.ordinal() == 1),
        };
    let marked: Vec<_> = days
        .filter(|(date, place)| is_marked(date) && (2..=92).contains(place))
        .collect();
    let every = marked.len().div_ceil(MOST_MARKS).max(1);
    (marked.into_iter().step_by(every))
        .map(|(date, place)| (language.date(pattern, date.timestamp()), place))
        .collect()
}
