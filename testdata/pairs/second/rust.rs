include!("../pairs.rs");
use std::{rc::Rc, sync::Arc};

#[inline(never)]
fn mark(bits: &mut [u64]) {
    let mask = bits.len() - 1;
    for i in 0..1_000_000 {
        let h = mix(i);
        bits[(h >> 6) as usize & mask] |= 1 << (h & 63); // bloom: cache-miss
    }
}

#[inline(never)]
fn transpose(out: &mut [f64], cells: &[f64], n: usize) {
    for i in 0..n {
        for j in 0..n {
            out[i * n + j] = cells[j * n + i]; // flip: stride
        }
    }
}

#[inline(never)]
fn shift(mut x: u64) -> u64 {
    for _ in 0..1_000_000 {
        x ^= x << 13; // random: dependency-chain
        x ^= x >> 7; // random: dependency-chain
        x ^= x << 17; // random: dependency-chain
    }
    x
}

#[inline(never)]
fn counters(seed: u64) -> u64 {
    (0..1_000_000).fold(0, |sum, i| sum ^ mix(seed + i))
}

#[inline(never)]
fn stencil(out: &mut [u32], cells: &[u32], left: &[u16], right: &[u16]) {
    for i in 0..out.len() {
        out[i] = cells[left[i] as usize] + cells[right[i] as usize]; // mesh: bounds-check
    }
}

#[inline(never)]
fn stencil_unchecked(out: &mut [u32], cells: &[u32; 65536], left: &[u16], right: &[u16]) {
    for ((out, &l), &r) in out.iter_mut().zip(left).zip(right) {
        *out = cells[l as usize] + cells[r as usize];
    }
}

#[inline(never)]
fn share<T: Clone>(owner: &T) {
    for _ in 0..200_000 {
        drop(black_box(owner.clone())); // clone: atomic
    }
}

trait Rule { fn apply(&self, x: u64) -> u64; }
struct Offset(u64);
impl Rule for Offset { fn apply(&self, x: u64) -> u64 { x ^ self.0 } }

#[inline(never)]
fn apply<R: Rule + ?Sized>(rule: &R, values: &[u64]) -> u64 {
    values.iter().map(|&v| rule.apply(v)).sum() // object: call-overhead
}

fn case(name: &str, slow: bool) {
    match name {
        "bloom" => {
            let mut bits = vec![1; if slow { 1 << 22 } else { 1 << 11 }];
            repeat(|| mark(black_box(&mut bits)))
        }
        "flip" => {
            let (mut out, cells) = (vec![1.0; 1 << 20], vec![1.0; 1 << 20]);
            repeat(|| if slow { transpose(&mut out, &cells, black_box(1024)) } else { black_box(&mut out).copy_from_slice(&cells) })
        }
        "random" => repeat(|| if slow { shift(black_box(1)) } else { counters(black_box(1)) }),
        "mesh" => {
            let (mut out, cells, near) = (vec![0; 1 << 16], [1; 65536], vec![7; 1 << 16]);
            repeat(|| for _ in 0..8 {
                let (out, near) = (black_box(&mut out), black_box(&near));
                if slow { stencil(out, black_box(&cells), near, black_box(near)) } else { stencil_unchecked(out, black_box(&cells), near, near) }
            })
        }
        "clone" => repeat(|| if slow { share(&Arc::new(1)) } else { share(&Rc::new(1)) }),
        "object" => {
            let values = vec![1; 1 << 17];
            repeat(|| if slow { apply::<dyn Rule>(black_box(&Offset(1)), &values) } else { apply(black_box(&Offset(1)), &values) })
        }
        _ => panic!("no such case"),
    }
}
