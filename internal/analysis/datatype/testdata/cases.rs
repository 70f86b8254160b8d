pub struct Leaf {
    pub id: u32,
    pub hits: u64,
}

pub struct Node {
    pub key: u64,
    pub leaf: Box<Leaf>,
}

// want: struct Node.leaf; struct Leaf.hits
#[no_mangle]
#[inline(never)]
pub fn boxed(n: &Node) -> u64 {
    n.leaf.hits
}

// want: struct Leaf.id
#[no_mangle]
#[inline(never)]
pub fn in_slice(leaves: &[Leaf], i: usize) -> u32 {
    leaves[i].id
}

fn main() {
    
    let n = Node { key: 1, leaf: Box::new(Leaf { id: 1, hits: 2 }) };
    black_box(boxed(black_box(&n)));
    black_box(in_slice(black_box(&[]), black_box(0)));
}

// Debian 12's compiler has no stable std::hint::black_box.
fn black_box<T>(value: T) -> T {
    let copy = unsafe { std::ptr::read_volatile(&value) };
    std::mem::forget(value);
    copy
}
