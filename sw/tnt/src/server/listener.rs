//! Takes connections, and gives each a thread.

use std::{
    collections::BTreeSet,
    net::{Shutdown, TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::Mutex;

use super::{Shared, session};

/// With more connections than this that have yet to prove themselves, the oldest is closed. A real client needs
/// a millisecond, so strangers that linger cannot keep it out.
const MAX_STRANGERS: usize = 128;

pub fn keep(listener: &TcpListener, shared: &Arc<Shared>) {
    let strangers = Arc::new(Mutex::new(BTreeSet::new()));
    for (link, stream) in (0..).zip(listener.incoming()) {
        let mut state = shared.state.lock();
        if state.is_shut {
            return;
        }
        let Ok(stream) = stream.map(Arc::new) else {
            // There may be no descriptors to spare just now.
            drop(state);
            thread::sleep(Duration::from_millis(10));
            continue;
        };
        state.links.insert(link, stream.clone());
        let mut unproven = strangers.lock();
        unproven.insert(link);
        let oldest = (unproven.len() > MAX_STRANGERS).then(|| unproven.pop_first()).flatten();
        oldest.and_then(|it| state.links.get(&it)).inspect(|stream| close(stream));

        let (shared, strangers) = (shared.clone(), strangers.clone());
        let serve = move || {
            let admitted = session::admit(&stream, &shared);
            if strangers.lock().remove(&link)
                && let Ok(halves) = admitted
            {
                session::serve(halves, link, &shared);
            }
            shared.state.lock().links.remove(&link);
        };
        if thread::Builder::new().spawn(serve).is_err() {
            state.links.remove(&link);
        }
    }
}

pub fn close(stream: &TcpStream) {
    let _ = stream.shutdown(Shutdown::Both);
}
