//! `obs record` starts on every hook event. A position-independent program must first relocate the tables of all
//! that obs can do, which is a quarter of that run, so on Linux it is linked at a fixed address.

fn main() {
    let target = std::env::var("TARGET").unwrap_or_default();
    let features = std::env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    // A static program saves more than that by loading no libraries.
    if target.ends_with("-linux-gnu") && !features.contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
