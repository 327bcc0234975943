//! Threads for work that would block the runtime.

use anyhow::anyhow;
use tokio::sync::oneshot;

use crate::Result;

const NICENESS: i32 = 5;
/// A thread cannot be stopped, so one that nobody waits for any more gives way to all others.
const ABANDONED_NICENESS: i32 = 19;

/// Runs blocking work that a request waits for.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(anyhow::Error::from)?)
}

/// Runs long work on a thread that gives way to requests and to the database.
pub async fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let ((started, thread), (done, result)) = (oneshot::channel(), oneshot::channel());
    std::thread::Builder::new().name("job".to_owned()).spawn(move || {
        let thread = Thread::current();
        thread.set_niceness(NICENESS);
        if started.send(thread).is_ok() {
            done.send(work()).ok();
        }
    })?;
    let mut awaited = Awaited { thread: thread.await.map_err(|_| crashed())?, result };
    Ok((&mut awaited.result).await.map_err(|_| crashed())?)
}

pub fn crashed() -> anyhow::Error {
    anyhow!("The job crashed; the server's log has the cause.")
}

struct Awaited<T> {
    thread: Thread,
    result: oneshot::Receiver<T>,
}

impl<T> Drop for Awaited<T> {
    fn drop(&mut self) {
        if matches!(self.result.try_recv(), Err(oneshot::error::TryRecvError::Empty)) {
            self.thread.set_niceness(ABANDONED_NICENESS);
        }
    }
}

/// Only Linux gives each thread a priority of its own.
struct Thread(Option<rustix::process::Pid>);

impl Thread {
    fn current() -> Self {
        #[cfg(target_os = "linux")]
        return Self(Some(rustix::thread::gettid()));
        #[cfg(not(target_os = "linux"))]
        Self(None)
    }

    fn set_niceness(&self, niceness: i32) {
        if self.0.is_some() {
            rustix::process::setpriority_process(self.0, niceness).ok();
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn work_that_nobody_waits_for_gives_way_to_all_else() -> anyhow::Result<()> {
        let ((running, thread), (_end, ended)) = (oneshot::channel(), oneshot::channel::<()>());
        let mut work = Box::pin(in_background(move || {
            running.send(Thread::current()).ok();
            ended.blocking_recv()
        }));
        let thread = tokio::select! { _ = &mut work => unreachable!(), thread = thread => thread? };
        assert!(futures::poll!(&mut work).is_pending());
        drop(work);
        assert_eq!(rustix::process::getpriority_process(thread.0)?, ABANDONED_NICENESS);
        Ok(())
    }
}
