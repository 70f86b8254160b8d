#![no_std]

#[repr(u8)]
pub enum Op { A, B, C, D, E, F, G, H }

#[no_mangle]
pub fn unchecked(code: &[Op], mut a: u64, mut b: u64) -> u64 {
    for op in code {
        match op {
            Op::A => a += b,
            Op::B => a ^= b << 3,
            Op::C => a /= b | 1,
            Op::D => b += a * 7,
            Op::E => a -= 11 * b,
            Op::F => b ^= a >> 2,
            Op::G => a *= b | 1,
            Op::H => b -= 5,
        }
    }
    a + b
}
