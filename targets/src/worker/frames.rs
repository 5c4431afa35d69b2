//! Turns the stack that a dying worker wrote down into frames that are the same on every run:
//! `function (library)` where the library names it, and otherwise `library+0xoffset`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;

use cpp_demangle::{DemangleOptions, Symbol};
use elf::ElfStream;
use elf::endian::AnyEndian;
use itertools::Itertools;

use super::trap;

/// Code that the driver made from the kernel, whose addresses and file names mean nothing.
const KERNEL_CODE: &str = "<compiled kernel>";
/// The crates through which a worker calls a compiler. Their frames say nothing of the fault.
const CALLERS: [&str; 5] = ["warpsmith_oracle", "cl3::", "3cl3", "ash::device::", "3ash6device"];
const KEPT: usize = 32;

pub struct Stack {
    /// Innermost first. After an overflow, the functions of the endless recursion, sorted, since
    /// chance decides which of them was innermost.
    pub frames: Vec<String>,
    pub overflowed: bool,
}

/// One line such as `/lib/libx.so(name+0x1c)[0x7f00]`, where the name may be absent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place<'a> {
    file: &'a str,
    symbol: &'a str,
    offset: u64,
}

pub fn read(scratch: &Path) -> Stack {
    let text = fs::read(scratch.join(trap::FILE)).unwrap_or_default();
    parse(&String::from_utf8_lossy(&text), scratch)
}

fn parse(text: &str, scratch: &Path) -> Stack {
    let lines = text.lines().collect_vec();
    let Some((fault, unwound)) = lines.split_first() else {
        return Stack { frames: Vec::new(), overflowed: false };
    };
    // The frames before the faulting instruction are signal handlers.
    let mut stack =
        unwound.iter().position(|line| line == fault).map_or(vec![*fault], |at| unwound[at..].into());
    let counts = stack.iter().copied().counts();
    let overflowed = unwound.len() == trap::DEPTH && counts.values().any(|&count| count > 3);
    if overflowed {
        stack.retain(|line| counts[line] > 3);
    }
    let mut tables = HashMap::new();
    let places =
        stack.into_iter().map(|line| place(line).filter(|at| !Path::new(at.file).starts_with(scratch)));
    let named = places.map(|at| at.map_or(KERNEL_CODE.into(), |at| name(at, &mut tables)));
    let mut frames =
        named.take_while(|frame| !CALLERS.iter().any(|caller| frame.contains(caller))).dedup().collect_vec();
    // How `abort` raises its signal says nothing of the fault.
    let raising = frames.iter().take_while(|frame| frame.contains("libc.so")).count();
    frames.drain(..raising.saturating_sub(1));
    if overflowed {
        frames = frames.into_iter().sorted().dedup().collect();
    }
    frames.truncate(KEPT);
    Stack { frames, overflowed }
}

fn place(line: &str) -> Option<Place<'_>> {
    let (file, within) = line.rsplit_once(')')?.0.rsplit_once('(')?;
    let (symbol, offset) = within.rsplit_once("+0x")?;
    Some(Place { file, symbol, offset: u64::from_str_radix(offset, 16).ok()? })
}

fn name<'a>(place: Place<'a>, tables: &mut HashMap<&'a str, Option<ElfStream<AnyEndian, File>>>) -> String {
    let library = place.file.rsplit('/').next().unwrap_or_default();
    let library = library.find(".so").map_or(library, |at| &library[..at + ".so".len()]);
    let exported = Some(place.symbol.to_owned()).filter(|symbol| !symbol.is_empty());
    let symbol = exported.or_else(|| {
        let open = || ElfStream::open_stream(File::open(place.file).ok()?).ok();
        function_at(tables.entry(place.file).or_insert_with(open).as_mut()?, place.offset)
    });
    match symbol {
        Some(symbol) => format!("{} ({library})", demangle(&symbol)),
        None => format!("{library}+{:#x}", place.offset),
    }
}

/// Looks in the full symbol table, which a stripped library lacks.
fn function_at(library: &mut ElfStream<AnyEndian, File>, offset: u64) -> Option<String> {
    let (symbols, names) = library.symbol_table().ok()??;
    // A return address may lie just past the end of a function that ends in a call.
    let holds = |start: u64, size: u64| start < offset && offset <= start + size;
    let function = symbols.iter().find(|symbol| holds(symbol.st_value, symbol.st_size))?;
    Some(names.get(function.st_name as usize).ok()?.into())
}

fn demangle(symbol: &str) -> String {
    // Suffixes such as `.cold` and `.isra.0` depend on how the driver was built.
    let symbol = symbol.split_once('.').filter(|_| !symbol.contains('$')).map_or(symbol, |(name, _)| name);
    let options = DemangleOptions::new().no_params().no_return_type();
    let parsed = Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    let name = parsed.and_then(|parsed| parsed.demangle_with_options(&options).ok());
    let name = name.as_deref().unwrap_or(symbol);
    // So does the hash that ends a Rust function's name.
    name.rsplit_once("::h")
        .filter(|(_, hash)| hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok())
        .map_or(name, |(name, _)| name)
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn handlers_addresses_and_temporary_names_are_dropped() {
        let fault = "/none/libLLVM-15.so.1(_ZN4llvm5Value7getNameEv+0x1c)[0x7f01]";
        let text = format!(
            "{fault}\n/none/warpsmith(+0x10)[0x55]\n{fault}\n/none/libx.so.1.2(+0xabc)[0x7f02]\n\
             /scratch/k.so(k+0x5)[0x7f03]\n[0x7f04]\n"
        );
        let frames = parse(&text, Path::new("/scratch")).frames;
        assert_eq!(frames, ["llvm::Value::getName (libLLVM-15.so)", "libx.so+0xabc", KERNEL_CODE]);
    }

    #[test]
    fn an_overflow_reads_the_same_wherever_it_struck() {
        let cycle = ["/none/libx.so(f+0x1)[0x1]", "/none/libx.so(g+0x2)[0x2]"];
        for (leaf, skip) in [("/none/libx.so(h+0x3)[0x3]", 0), (cycle[0], 1)] {
            let unwound = cycle.into_iter().cycle().skip(skip).take(trap::DEPTH - 1).join("\n");
            let stack = parse(&format!("{leaf}\n{leaf}\n{unwound}"), Path::new("/scratch"));
            assert!(stack.overflowed);
            assert_eq!(stack.frames, ["f (libx.so)", "g (libx.so)"]);
        }
    }
}
