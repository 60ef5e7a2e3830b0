//! Ctrl-C, `kill` and a closed terminal end the program, and leave no temporary file.

use crate::{background::lock, files};
use signal_hook::{consts::SIGINT, low_level::emulate_default_handler};
use std::{ffi::c_int, io, sync::Mutex};

type Listener = Box<dyn FnOnce() -> bool + Send>;

static LISTENER: Mutex<Option<Listener>> = Mutex::new(None);

static LAST_DEEDS: Mutex<Vec<Box<dyn Fn() + Send>>> = Mutex::new(Vec::new());

/// Takes over the signals that would end the program. One that it was started to ignore stays ignored.
pub fn watch() -> io::Result<()> {
    _ = ctrlc::try_set_handler(ctrl_c);
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM};
        let bit = |signal: c_int| 1 << (signal - 1);
        // Where the system does not say, `nohup` must still work.
        let ignored = ignored_signals().unwrap_or(bit(SIGHUP));
        let heeded = [SIGTERM, SIGQUIT, SIGHUP].into_iter().filter(|&signal| ignored & bit(signal) == 0);
        let mut signals = signal_hook::iterator::Signals::new(heeded)?;
        std::thread::Builder::new().spawn(move || signals.forever().for_each(end))?;
    }
    Ok(())
}

/// Gives the first Ctrl-C to `listener`, which says whether the program will now stop in its own time.
/// A second one ends even a frame that takes very long.
pub fn on_ctrl_c(listener: impl FnOnce() -> bool + Send + 'static) {
    *lock(&LISTENER) = Some(Box::new(listener));
    // A script's background job starts with it ignored, and can be asked to stop all the same.
    _ = ctrlc::set_handler(ctrl_c);
}

/// Has `deed` done before a signal ends the program, on the signal's thread.
#[cfg(feature = "app")]
pub fn before_the_end(deed: impl Fn() + Send + 'static) {
    lock(&LAST_DEEDS).push(Box::new(deed));
}

fn ctrl_c() {
    let listener = lock(&LISTENER).take();
    if !listener.is_some_and(|listener| listener()) {
        end(SIGINT);
    }
}

/// Dies of the signal itself, as a shell leaves its loop only then.
fn end(signal: c_int) {
    end_by(|| _ = emulate_default_handler(signal));
}

/// Does what has to be done before the program ends without destructors, which `exit` then brings about.
pub fn end_by(exit: impl FnOnce()) {
    lock(&LAST_DEEDS).iter().for_each(|deed| deed());
    files::discard_drafts(exit);
}

/// A bit for each, from signal 1 up.
#[cfg(unix)]
fn ignored_signals() -> Option<u128> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    u128::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
}
