//! When a session's commands ran, so that a checkpoint can tell their changes from a person's.

use std::{
    ops::RangeInclusive,
    sync::{Arc, Mutex},
};

use super::jobs::lock;
use crate::session::now;

/// In Unix milliseconds. One that goes on ends at `u64::MAX`.
pub(crate) type Period = RangeInclusive<u64>;

#[derive(Default)]
pub(crate) struct Activity(Arc<Mutex<Log>>);

#[derive(Default)]
struct Log {
    running: usize,
    periods: Vec<Period>,
}

/// Something runs for as long as this is held.
pub(crate) struct Active(Arc<Mutex<Log>>);

impl Activity {
    pub fn begin(&self) -> Active {
        let mut log = lock(&self.0);
        if log.running == 0 {
            log.periods.push(now().0..=u64::MAX);
        }
        log.running += 1;
        Active(self.0.clone())
    }

    /// The periods that reach `time`. Earlier ones are forgotten.
    pub fn since(&self, time: u64) -> Vec<Period> {
        let mut log = lock(&self.0);
        log.periods.retain(|period| *period.end() >= time);
        log.periods.clone()
    }
}

impl Drop for Active {
    fn drop(&mut self) {
        let log = &mut *lock(&self.0);
        log.running -= 1;
        if let Some(last) = log.periods.last_mut().filter(|_| log.running == 0) {
            *last = *last.start()..=now().0;
        }
    }
}
