// Runs the case that the program is named after, again and again for a fifth of a second.
use std::hint::black_box;

fn mix(mut x: u64) -> u64 {
    x = x.wrapping_mul(0x9e3779b97f4a7c15);
    x ^= x >> 32;
    x = x.wrapping_mul(0xd6e8feb86659fd93);
    x ^ x >> 32
}

fn repeat<T>(mut run: impl FnMut() -> T) {
    let start = unsafe { clock() };
    while unsafe { clock() } - start < 200_000 {
        black_box(run());
    }
}

extern "C" {
    fn clock() -> i64;
}

fn main() {
    let path = std::env::args().next().unwrap();
    let (name, variant) = path.rsplit('/').next().unwrap().split_once('-').unwrap();
    case(name, variant == "slow")
}
