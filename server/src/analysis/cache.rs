//! Remembers recent results, so that a view of a large study is worked out once.
//!
//! A key names everything that its value depends on, so nothing is ever invalidated, and any
//! number of servers agree.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::{Arc, Mutex, PoisonError};

use hashlink::LruCache;

use crate::Result;

pub struct Caches {
    /// Every fixation on a surface.
    pub(super) large: Cache,
    pub(super) small: Cache,
}

impl Default for Caches {
    fn default() -> Self {
        Self { large: Cache::new(3), small: Cache::new(48) }
    }
}

pub(super) struct Cache {
    hasher: RandomState,
    values: Mutex<LruCache<u64, Arc<dyn Any + Send + Sync>>>,
}

impl Cache {
    fn new(capacity: usize) -> Self {
        Self { hasher: RandomState::new(), values: Mutex::new(LruCache::new(capacity)) }
    }

    pub async fn get<T: Any + Send + Sync>(
        &self,
        key: impl Hash,
        compute: impl Future<Output = Result<T>>,
    ) -> Result<Arc<T>> {
        let key = self.hasher.hash_one((TypeId::of::<T>(), key));
        let values = || self.values.lock().unwrap_or_else(PoisonError::into_inner);
        let held = values().get(&key).cloned();
        if let Some(Ok(value)) = held.map(Arc::downcast) {
            return Ok(value);
        }
        let value = Arc::new(compute.await?);
        values().insert(key, value.clone());
        Ok(value)
    }
}
