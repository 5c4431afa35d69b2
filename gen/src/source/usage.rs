//! What the lab needs to know of a language to run and vary other people's kernels.

/// Each folder under `lang` fills in one.
#[non_exhaustive]
pub struct Usage {
    /// What else projects call its files.
    pub other_extensions: &'static [&'static str],
    /// The qualifier of memory that a group shares, without its underscores.
    pub local: &'static str,
    /// The bytes of it that every device has.
    pub least_local_memory: u64,
    /// The option that turns optimisation off, where the route does not choose.
    pub(crate) unoptimised: Option<&'static str>,
    /// The options that let a compiler rearrange float arithmetic.
    pub(crate) relaxing_options: &'static [&'static str],
    /// A first line and an option, either of which may be empty, that forbid fusing it.
    pub(crate) unfused: [&'static str; 2],
    /// What replaces a word that lets each build choose how accurate to be.
    pub(crate) accurate: fn(&str) -> Option<&str>,
    /// Parts of words, without one of which a kernel cannot add floats atomically.
    pub(crate) float_atomic_words: &'static [&'static str],
    /// Parts of the names of the built-ins whose results depend on the size of a subgroup.
    pub(crate) subgroup_words: &'static [&'static str],
    /// The same for the size of a group, where a launch may leave that to the driver.
    pub(crate) group_words: &'static [&'static str],
}
