//! The bytes of buffers, variables and stacks, and the checks on each access.

use crate::address::{STACK, Space};
use crate::error::Stop;
use crate::value::Value;

/// The bytes of a buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contents {
    pub bytes: Vec<u8>,
    /// For each byte, the bits that the PTX ISA leaves open. They mean nothing in `bytes`.
    pub unknown: Vec<u8>,
}

impl Contents {
    pub(super) fn known(bytes: Vec<u8>) -> Contents {
        Contents { unknown: vec![0; bytes.len()], bytes }
    }

    /// New bytes are unknown.
    pub(super) fn resize(&mut self, size: usize) {
        self.bytes.resize(size, 0);
        self.unknown.resize(size, u8::MAX);
    }

    pub(super) fn copy_within(&mut self, from: usize, to: usize, size: usize) {
        self.bytes.copy_within(from..from + size, to);
        self.unknown.copy_within(from..from + size, to);
    }

    #[inline(always)]
    fn read(&self, at: usize, size: u8) -> Option<Value> {
        Some(Value {
            bits: read(self.bytes.get(at..)?, size)?,
            unknown: read(self.unknown.get(at..)?, size)?,
        })
    }

    #[inline(always)]
    fn write(&mut self, at: usize, size: u8, value: Value) -> Option<()> {
        write(self.bytes.get_mut(at..)?, size, value.bits)?;
        write(self.unknown.get_mut(at..)?, size, value.unknown)
    }
}

#[inline(always)]
fn read(bytes: &[u8], size: u8) -> Option<u64> {
    Some(match size {
        1 => (*bytes.first()?).into(),
        2 => u16::from_le_bytes(*bytes.first_chunk()?).into(),
        4 => u32::from_le_bytes(*bytes.first_chunk()?).into(),
        _ => u64::from_le_bytes(*bytes.first_chunk()?),
    })
}

#[inline(always)]
fn write(bytes: &mut [u8], size: u8, bits: u64) -> Option<()> {
    match size {
        1 => *bytes.first_mut()? = bits as u8,
        2 => *bytes.first_chunk_mut()? = (bits as u16).to_le_bytes(),
        4 => *bytes.first_chunk_mut()? = (bits as u32).to_le_bytes(),
        _ => *bytes.first_chunk_mut()? = bits.to_le_bytes(),
    }
    Some(())
}

pub(super) struct Region {
    pub name: String,
    pub contents: Contents,
}

/// What an access touches.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Never the generic one.
    pub space: Space,
    pub address: u64,
    pub size: u8,
}

/// All but the threads' stacks.
#[derive(Default)]
pub(super) struct Memory {
    global: Vec<Region>,
    shared: Vec<Region>,
    constant: Vec<Region>,
}

impl Memory {
    #[inline(always)]
    pub fn regions(&mut self, space: Space) -> &mut Vec<Region> {
        match space {
            Space::Shared => &mut self.shared,
            Space::Constant => &mut self.constant,
            _ => &mut self.global,
        }
    }

    /// Returns the new region's address.
    pub fn add(&mut self, space: Space, name: String, contents: Contents) -> u64 {
        let regions = self.regions(space);
        regions.push(Region { name, contents });
        space.address_of(regions.len() - 1)
    }

    /// A block starts with nothing in its shared memory.
    pub fn forget_shared(&mut self) {
        self.shared.iter_mut().for_each(|region| region.contents.unknown.fill(u8::MAX));
    }

    #[inline(always)]
    fn find<'m>(&'m mut self, stack: &'m mut Contents, place: Place) -> Option<(&'m mut Contents, usize)> {
        if matches!(place.space, Space::Local) {
            return Some((stack, place.address.wrapping_sub(STACK) as usize));
        }
        let (region, offset) = place.space.region_of(place.address);
        Some((&mut self.regions(place.space).get_mut(region)?.contents, offset))
    }

    /// `vector_size` is that of the whole access, of which this may be one element.
    #[inline(always)]
    pub fn load(&mut self, stack: &mut Contents, place: Place, vector_size: u8) -> Result<Value, Stop> {
        if let Some((contents, at)) = self.find(stack, place)
            && let Some(value) = contents.read(at, place.size)
        {
            return Ok(value);
        }
        self.load_past_end(stack, place, vector_size)
    }

    /// A compiler may widen an aligned load past the end of an object, which no GPU notices.
    #[cold]
    fn load_past_end(&mut self, stack: &mut Contents, place: Place, vector_size: u8) -> Result<Value, Stop> {
        match self.find(stack, place) {
            Some((contents, at)) if at & !(usize::from(vector_size) - 1) < contents.bytes.len() => {
                let byte =
                    |index| contents.read(at + usize::from(index), 1).unwrap_or(Value::UNKNOWN.truncated(8));
                Ok((0..place.size).rev().map(byte).fold(Value::known(0), |all, byte| Value {
                    bits: all.bits << 8 | byte.bits,
                    unknown: all.unknown << 8 | byte.unknown,
                }))
            }
            _ => Err(self.stray("load", place)),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, stack: &mut Contents, place: Place, value: Value) -> Result<(), Stop> {
        if matches!(place.space, Space::Constant) {
            return Err(Stop::Fault("a store to constant memory".into()));
        }
        if let Some((contents, at)) = self.find(stack, place)
            && contents.write(at, place.size, value).is_some()
        {
            return Ok(());
        }
        Err(self.stray("store", place))
    }

    #[cold]
    fn stray(&mut self, action: &str, Place { space, address, size }: Place) -> Stop {
        let (nearest, _) = space.region_of(address.wrapping_add(space.capacity() as u64));
        let place = match self.regions(space).get(nearest) {
            _ if space == Space::Local => "outside the thread's stack".into(),
            Some(Region { name, contents }) => {
                let offset = address.wrapping_sub(space.address_of(nearest)) as i64;
                format!("at offset {offset} of {name}, which has {} bytes", contents.bytes.len())
            }
            None => format!("at the {} address {address:#x}, where there is nothing", space.name()),
        };
        Stop::Fault(format!("a stray {action} of {size} bytes {place}"))
    }
}
