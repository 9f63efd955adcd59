// SPDX-License-Identifier: GPL-2.0
mod parse {
    #[inline(always)]
    pub fn digits(text: &str) -> u32 {
        text.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31) ^ byte as u32)
    }
}

#[inline(never)]
#[link_section = ".sample"]
fn measure(word: &str) -> u32 {
    parse::digits(word) + 1
}

fn main() {
    std::process::exit(std::env::args().map(|word| measure(&word)).sum::<u32>() as i32);
}
