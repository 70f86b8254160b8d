include!("../pairs.rs");
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[inline(never)]
fn follow(next: &[u32]) -> u32 {
    let mut at = 0;
    for _ in 0..next.len() / 16 {
        at = next[at as usize]; // cycle: pointer-chase
    }
    at
}

#[inline(never)]
fn total(values: &[u32]) -> u32 {
    values.iter().fold(0, |sum, v| sum ^ v)
}

#[derive(Clone)]
struct Particle { mass: u32, _rest: [u64; 15] }

#[inline(never)]
fn masses(all: &[Particle]) -> u32 {
    let mut sum = 0;
    for p in all {
        sum ^= p.mass; // mass: stride
    }
    sum
}

#[inline(never)]
fn dot(x: &[f32], y: &[f32]) -> f32 {
    x.iter().zip(y).map(|(x, y)| x * y).sum() // dot: dependency-chain
}

#[inline(never)]
fn dot_lanes(x: &[f32], y: &[f32]) -> f32 {
    let mut sums = [0.0; 32];
    for (x, y) in x.chunks_exact(32).zip(y.chunks_exact(32)) {
        for lane in 0..32 {
            sums[lane] += x[lane] * y[lane];
        }
    }
    sums.iter().sum()
}

#[inline(always)]
fn digits(base: u64) -> u64 {
    let mut sum = 0;
    for i in 0..1_000_000u64 {
        sum += mix(i) / base; // base: division
    }
    sum
}

#[inline(never)]
fn lookups(table: &[u32], a: &[u8], b: &[u8]) -> u32 {
    let mut sum = 0;
    for (&a, &b) in a.iter().zip(b) {
        sum ^= table[table[a as usize] as usize] + table[b as usize]; // index: bounds-check
    }
    sum
}

#[inline(never)]
fn lookups_unchecked(table: &[u32; 256], a: &[u8], b: &[u8]) -> u32 {
    let mut sum = 0;
    for (&a, &b) in a.iter().zip(b) {
        sum ^= table[table[a as usize] as u8 as usize] + table[b as usize];
    }
    sum
}

#[inline(never)]
fn odd(values: &[u32], out: &mut Vec<u32>) {
    out.clear();
    for &v in values {
        if v & 1 == 1 { // odd: mispredict
            out.push(v);
        }
    }
}

#[inline(never)]
fn tally(counter: &AtomicU64) {
    for _ in 0..5_000_000 {
        counter.fetch_add(1, Relaxed); // slots: false-sharing
    }
}

#[repr(align(64))]
#[derive(Default)]
struct Slots([AtomicU64; 16]);

#[inline(never)]
fn labels(reuse: bool) {
    let mut kept = Vec::with_capacity(64);
    for i in 0..100_000u64 {
        if reuse {
            kept.clear();
            kept.push(i);
            black_box(&kept);
        } else {
            black_box(vec![i; 8]); // label: allocation
        }
    }
}

fn case(name: &str, slow: bool) {
    match name {
        "cycle" => {
            let next: Vec<u32> = (0..1u32 << 22).map(|i| i.wrapping_mul(1664525).wrapping_add(1013904223) % (1 << 22)).collect();
            repeat(|| if slow { follow(black_box(&next)) } else { total(black_box(&next)) })
        }
        "mass" if slow => {
            let all = vec![Particle { mass: 1, _rest: [1; 15] }; 1 << 18];
            repeat(|| masses(black_box(&all)))
        }
        "mass" => {
            let all = vec![1; 1 << 20];
            repeat(|| total(black_box(&all)))
        }
        "dot" => {
            let x = vec![1.0; 1 << 17];
            repeat(|| if slow { dot(black_box(&x), &x) } else { dot_lanes(black_box(&x), &x) })
        }
        "base" => repeat(|| if slow { digits(black_box(10)) } else { digits(10) }),
        "index" => {
            let (table, bytes) = ([1; 256], vec![1; 1 << 18]);
            repeat(|| if slow { lookups(black_box(&table), &bytes, &bytes) } else { lookups_unchecked(black_box(&table), &bytes, &bytes) })
        }
        "odd" => {
            let values: Vec<u32> = (0..1 << 18).map(|i| if slow { mix(i) as u32 } else { (i >> 10) as u32 }).collect();
            let mut out = Vec::new();
            repeat(|| odd(&values, &mut out))
        }
        "slots" => {
            let slots = Slots::default();
            repeat(|| std::thread::scope(|s| {
                s.spawn(|| tally(&slots.0[0]));
                tally(&slots.0[if slow { 1 } else { 8 }]);
            }))
        }
        "label" => repeat(|| labels(black_box(!slow))),
        _ => panic!("no such case"),
    }
}
