//! Which events still belong to the conversation after rewinds. The log itself never loses one.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ids::Seq;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Timeline(Vec<Rewind>);

/// The event `at` put the conversation back as it stood just before the event `to`.
/// Rewinding to a rewind undoes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Rewind {
    at: Seq,
    to: Seq,
}

impl Timeline {
    /// Takes rewinds in any order, and one that it has changes nothing.
    pub(crate) fn rewind(&mut self, at: Seq, to: Seq) {
        if let Err(place) = self.0.binary_search_by_key(&at, |rewind| rewind.at) {
            self.0.insert(place, Rewind { at, to });
        }
    }

    /// As it stood when `seq` was logged.
    #[must_use]
    pub fn before(&self, seq: Seq) -> Self {
        Self(self.0.iter().copied().filter(|rewind| rewind.at < seq).collect())
    }

    pub fn keeps(&self, seq: Seq) -> bool {
        self.gap_at(seq).is_none()
    }

    /// The stretch around `seq` that a rewind dropped. It ends at that rewind.
    pub fn gap_at(&self, seq: Seq) -> Option<Range<Seq>> {
        let mut gap = Seq(u64::MAX)..Seq(u64::MAX);
        for rewind in self.0.iter().rev() {
            if rewind.at < gap.start {
                if seq >= rewind.at {
                    break;
                }
                gap = rewind.to..rewind.at;
            }
        }
        gap.contains(&seq).then_some(gap)
    }

    pub fn drops_all(&self, stretch: &Range<Seq>) -> bool {
        self.gap_at(stretch.start).is_some_and(|gap| stretch.end <= gap.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewind_drops_what_came_between_and_can_be_undone() {
        let mut timeline = Timeline::default();
        let mut kept_after = |at, to| {
            timeline.rewind(Seq(at), Seq(to));
            (1..=9).filter(|seq| timeline.keeps(Seq(*seq))).collect::<Vec<_>>()
        };
        assert_eq!(kept_after(5, 3), [1, 2, 5, 6, 7, 8, 9]);
        assert_eq!(kept_after(7, 6), [1, 2, 5, 7, 8, 9]);
        assert_eq!(kept_after(8, 5), [1, 2, 3, 4, 8, 9]);
        assert_eq!(timeline.gap_at(Seq(6)), Some(Seq(5)..Seq(8)));
    }
}
