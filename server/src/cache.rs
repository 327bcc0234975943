//! Remembers recent results, so that a view of a large study is worked out once, and after a change
//! only the changed sessions are read.
//!
//! Every request checks what is held against the database, so any number of servers agree.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashlink::LruCache;
use uuid::Uuid;

use crate::Result;

pub struct Caches {
    /// Every fixation on a surface.
    pub large: Cache,
    /// A little of each of a study's sessions.
    pub studies: Cache,
    /// What a view shows.
    pub small: Cache,
}

impl Default for Caches {
    fn default() -> Self {
        Self { large: Cache::new(6), studies: Cache::new(24), small: Cache::new(48) }
    }
}

type Values = LruCache<u64, Arc<dyn Any + Send + Sync>>;

pub struct Cache {
    hasher: RandomState,
    values: Mutex<Values>,
}

/// What is known of each result, which never changes. Some have nothing.
pub type ByResult<T> = HashMap<Uuid, Option<Arc<T>>>;

impl Cache {
    fn new(capacity: usize) -> Self {
        Self { hasher: RandomState::new(), values: Mutex::new(LruCache::new(capacity)) }
    }

    fn values(&self) -> MutexGuard<'_, Values> {
        self.values.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `key` names everything that the value depends on.
    pub async fn get<T: Any + Send + Sync>(
        &self,
        key: impl Hash,
        compute: impl Future<Output = Result<T>>,
    ) -> Result<Arc<T>> {
        let renew = |held: Option<Arc<T>>| async {
            Ok(if let Some(held) = held { held } else { Arc::new(compute.await?) })
        };
        self.renew(key, renew).await
    }

    /// Keeps what `renew` makes of the value that is held.
    pub async fn renew<T: Any + Send + Sync, F: Future<Output = Result<Arc<T>>>>(
        &self,
        key: impl Hash,
        renew: impl FnOnce(Option<Arc<T>>) -> F,
    ) -> Result<Arc<T>> {
        let key = self.hasher.hash_one((TypeId::of::<T>(), key));
        let held = self.values().get(&key).cloned();
        let value = renew(held.and_then(|held| held.downcast().ok())).await?;
        self.values().insert(key, value.clone());
        Ok(value)
    }

    /// Has `load` read those of `wanted` that are not held yet. Those not `in_use` are then dropped.
    pub async fn by_result<T: Any + Send + Sync, F: Future<Output = Result<Vec<(Uuid, T)>>>>(
        &self,
        key: impl Hash,
        wanted: &[Uuid],
        in_use: impl Iterator<Item = Uuid>,
        load: impl FnOnce(Vec<Uuid>) -> F,
    ) -> Result<Arc<ByResult<T>>> {
        let renew = |held: Option<Arc<ByResult<T>>>| async {
            let held = held.unwrap_or_default();
            let missing: Vec<_> =
                wanted.iter().copied().filter(|id| !held.contains_key(id)).collect();
            if missing.is_empty() {
                return Ok(held);
            }
            let mut all = ByResult::with_capacity(held.len() + missing.len());
            all.extend(in_use.filter_map(|id| Some((id, held.get(&id)?.clone()))));
            all.extend(missing.iter().map(|&id| (id, None)));
            all.extend(load(missing).await?.into_iter().map(|(id, new)| (id, Some(Arc::new(new)))));
            Ok(Arc::new(all))
        };
        self.renew(key, renew).await
    }
}
