//! Iterator chains and generic collections, which rustc inlines many levels deep.
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::time::{Duration, Instant};

fn main() {
    let (start, mut state, mut total) = (Instant::now(), 1u64, 0);
    while start.elapsed() < Duration::from_secs(4) {
        let text: String = (0..4000)
            .map(|_| {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
                format!("W{:x} ", state >> 54)
            })
            .collect();
        let mut counts: HashMap<String, usize> = HashMap::new();
        text.split_whitespace().for_each(|w| *counts.entry(w.to_lowercase()).or_default() += 1);
        let mut by_count: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        counts.iter().for_each(|(w, &n)| by_count.entry(n).or_default().push(w));
        by_count.values_mut().for_each(|words| words.sort());
        let heap: BinaryHeap<_> = by_count.values().flatten().filter_map(|w| u32::from_str_radix(&w[1..], 16).ok()).collect();
        total += heap.into_sorted_vec().windows(2).filter(|p| p[1] - p[0] == 1).count();
    }
    println!("{total}");
}
