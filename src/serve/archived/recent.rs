//! A cache that keeps what was used lately, within twice a budget.
//!
//! Values go into the young half. When that is full it becomes the old half, and whatever was not
//! used again from the old half is dropped.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;

use crate::mutex::locked;

pub struct Recent<K, V> {
    budget: usize,
    halves: Mutex<Halves<K, V>>,
}

struct Halves<K, V> {
    young: HashMap<K, (V, usize)>,
    old: HashMap<K, (V, usize)>,
    young_weight: usize,
}

impl<K: Eq + Hash, V: Clone> Recent<K, V> {
    pub fn new(budget: usize) -> Self {
        let halves = Mutex::new(Halves {
            young: HashMap::new(),
            old: HashMap::new(),
            young_weight: 0,
        });
        Self { budget, halves }
    }

    /// `make` gives the value and its weight. It runs with no lock held.
    pub fn get_or<E>(&self, key: K, make: impl FnOnce() -> Result<(V, usize), E>) -> Result<V, E> {
        let mut halves = locked(&self.halves);
        if let Some((value, _)) = halves.young.get(&key) {
            return Ok(value.clone());
        }
        let kept = halves.old.remove(&key);
        drop(halves);
        let (value, weight) = kept.map_or_else(make, Ok)?;
        let mut halves = locked(&self.halves);
        if halves.young_weight + weight > self.budget {
            halves.old = std::mem::take(&mut halves.young);
            halves.young_weight = 0;
        }
        halves.young_weight += weight;
        halves.young.insert(key, (value.clone(), weight));
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_is_used_and_drops_the_rest() {
        let cache = Recent::new(4);
        let has = |key| cache.get_or(key, || Err(())).is_ok();
        for key in 0..100 {
            cache.get_or(key, || Ok::<_, ()>(((), 1))).unwrap();
            assert!(has(0));
        }
        assert!(has(99));
        assert!((1..90).all(|key| !has(key)));
    }
}
