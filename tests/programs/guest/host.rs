//! Rust names a stack overflow only if it found SIGSEGV at its default when it started.
#[allow(unconditional_recursion)]
fn recurse(depth: u64) -> u64 {
    recurse(depth + 1) + depth
}

fn main() {
    println!("{}", std::thread::spawn(|| 7).join().unwrap());
    recurse(0);
}
