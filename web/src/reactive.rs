//! Memos and effects that are not generic over their closure, so the page holds, and compiles, one copy of each.

use leptos::prelude::*;

pub fn memo<T: PartialEq + Send + Sync + 'static>(read: impl Fn() -> T + Send + Sync + 'static) -> Memo<T> {
    fn erased<T: PartialEq + Send + Sync + 'static>(read: Box<dyn Fn() -> T + Send + Sync>) -> Memo<T> {
        Memo::new(move |_| read())
    }
    erased(Box::new(read))
}

pub fn effect(run: impl FnMut() + 'static) {
    fn erased(mut run: Box<dyn FnMut()>) {
        Effect::new(move |_: Option<()>| run());
    }
    erased(Box::new(run));
}

/// Runs `fetch` whenever `version` has changed, but never two at once. `fetch` calls its argument when it is done.
pub fn fetch_latest(version: impl Fn() -> u64 + 'static, fetch: impl Fn(Box<dyn FnOnce()>) + 'static) {
    let (busy, mut asked_at) = (RwSignal::new(false), None);
    effect(move || {
        let now = Some(version());
        if !busy.get() && asked_at != now {
            (asked_at, *busy.write_untracked()) = (now, true);
            fetch(Box::new(move || _ = busy.try_set(false)));
        }
    });
}
