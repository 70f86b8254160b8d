use std::collections::BTreeMap;

fn main() {
    let mut counts = BTreeMap::new();
    for word in std::env::args().filter(|w| w.len() > 1) {
        *counts.entry(word.len()).or_insert(0u32) += 1;
    }
    println!("{}", counts.values().map(|n| n * 2).sum::<u32>());
}
