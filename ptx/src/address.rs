//! State spaces, and where things lie in them (PTX ISA 5.1 and 6.4.1.1).
//!
//! Every buffer and variable starts a region of its own, far from the next, so an access that leaves
//! one lands in none. Shared, constant and local addresses fit in 32 bits, as compilers assume.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Generic,
    Global,
    Shared,
    Constant,
    /// A thread's stack. It holds parameters too, since taking one's address gives a local address.
    Local,
}

/// The address of the first byte of a stack. Null stays invalid.
pub(crate) const STACK: u64 = 0x1000;
/// The address of the first function.
pub(crate) const FUNCTIONS: u64 = 0x40 << 32;
/// The most regions in a space with 32-bit addresses.
pub(crate) const MAX_REGIONS: usize = 2000;

impl Space {
    pub fn named(name: &str) -> Option<Space> {
        match name {
            "global" => Some(Space::Global),
            "shared" | "shared::cta" => Some(Space::Shared),
            "const" => Some(Space::Constant),
            "local" | "param" | "param::entry" | "param::func" => Some(Space::Local),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Space::Generic => "generic",
            Space::Global => "global",
            Space::Shared => "shared",
            Space::Constant => "constant",
            Space::Local => "local",
        }
    }

    /// What is added to an address in this space to make it generic.
    pub fn window(self) -> u64 {
        match self {
            Space::Generic | Space::Global => 0,
            Space::Shared => 0x10 << 32,
            Space::Constant => 0x20 << 32,
            Space::Local => 0x30 << 32,
        }
    }

    #[inline(always)]
    pub fn of_generic(address: u64) -> Space {
        match address >> 32 {
            0x10 => Space::Shared,
            0x20 => Space::Constant,
            0x30 => Space::Local,
            _ => Space::Global,
        }
    }

    /// The space that `address` lies in, and its address there.
    #[inline(always)]
    pub fn resolve(self, address: u64) -> (Space, u64) {
        let space = if matches!(self, Space::Generic) { Space::of_generic(address) } else { self };
        (space, if matches!(space, Space::Global) { address } else { address & 0xffff_ffff })
    }

    /// The number of the first region, and the logarithm of the distance between regions.
    #[inline(always)]
    fn layout(self) -> (u64, u32) {
        if matches!(self, Space::Global) { (0x100, 32) } else { (1, 20) }
    }

    /// The most bytes in one region.
    pub fn capacity(self) -> usize {
        1 << (self.layout().1 - 1)
    }

    pub fn address_of(self, region: usize) -> u64 {
        let (first, shift) = self.layout();
        (first + region as u64) << shift
    }

    /// The region that `address` would be in, and its offset there.
    #[inline(always)]
    pub fn region_of(self, address: u64) -> (usize, usize) {
        let (first, shift) = self.layout();
        ((address >> shift).wrapping_sub(first) as usize, (address & ((1 << shift) - 1)) as usize)
    }
}
