//! A SPIR-V module with what it asks of Vulkan, and both as C.

use itertools::Itertools;
use rspirv::spirv::Capability;
use warpsmith_gen::case::Arg;
use warpsmith_gen::{Launch, MatrixShape, Scalar};
use warpsmith_oracle::Attempt;
use warpsmith_oracle::target::spirv::capabilities::{self, Feature};
use warpsmith_oracle::target::spirv::{self, Binding, BindingKind, Interface, Slot};

use super::data::list;
use super::place::Place;
use crate::text::{c_comment, excerpt, printable, wrap};

pub struct Module<'a> {
    pub words: &'a [u32],
    pub interface: Interface,
    /// Where each of the launch's buffers goes; if it has none, every descriptor.
    pub places: Vec<Place>,
    launch: &'a Launch,
}

impl<'a> Module<'a> {
    /// The module that an attempt's front end made, if it made one.
    pub fn of(attempt: &'a Attempt, launch: &'a Launch) -> Option<Module<'a>> {
        let words = attempt.spirv.as_deref()?;
        let interface = Interface::of(words, &launch.spec_constants);
        let declared = interface.bindings.iter().flat_map(|&Binding { set, binding, count, .. }| {
            (0..count).map(move |element| Slot { set, binding, element })
        });
        let slots = if attempt.slots.is_empty() { declared.collect() } else { attempt.slots.clone() };
        let place = |(at, slot): (usize, Slot)| {
            // An optimiser may have removed the declaration.
            let is_image = launch.args.get(at).is_some_and(|arg| arg.image().is_some());
            let usual = if is_image { BindingKind::StorageImage } else { BindingKind::StorageBuffer };
            let declared =
                interface.bindings.iter().find(|at| (at.set, at.binding) == (slot.set, slot.binding));
            Place { slot, kind: declared.map_or(usual, |at| at.kind) }
        };
        Some(Module { words, places: slots.into_iter().enumerate().map(place).collect(), interface, launch })
    }

    fn has(&self, capability: Capability) -> bool {
        self.interface.capabilities.contains(&(capability as u32))
    }

    pub fn features(&self) -> impl Iterator<Item = &'static Feature> {
        capabilities::features(&self.interface)
    }

    /// Cooperative matrices need full subgroups, which only SPIR-V 1.6 gives unasked.
    pub fn needs_full_subgroups(&self) -> bool {
        self.launch.requires.subgroup_size.is_some() || self.has(Capability::CooperativeMatrixKHR)
    }

    /// The minor number of the first Vulkan that takes the module.
    pub fn vulkan_minor(&self) -> u8 {
        spirv::minors(spirv::version(self.words)).1
    }

    pub(super) fn as_array(&self, source: &[u8]) -> String {
        let source = excerpt(&printable(source), 200);
        let source =
            source.lines().map(|line| format!("   {}", c_comment(&line.replace('\t', "  ")))).format("\n");
        let words = wrap(self.words.iter().map(|word| format!("0x{word:08x},")), 100).join("\n    ");
        format!("/* Compiled from:\n\n{source}\n */\nstatic const uint32_t spirv[] = {{\n    {words}\n}};\n")
    }

    pub(super) fn settings(&self) -> String {
        let requires = &self.launch.requires;
        let mut fields = vec![format!(".api_version = VK_API_VERSION_1_{}", self.vulkan_minor())];
        // The capabilities from GroupNonUniform on are in the order of VkSubgroupFeatureFlagBits.
        let first = Capability::GroupNonUniform as u32;
        let operations =
            self.interface.capabilities.range(first..first + 8).map(|number| 1 << (number - first));
        let operations = Some(operations.sum::<u32>()).filter(|&flags| flags != 0);
        fields.extend(operations.map(|flags| format!(".subgroup_operations = {flags:#x}")));
        fields.extend(self.needs_full_subgroups().then(|| ".full_subgroups = 1".into()));
        fields.extend(requires.subgroup_size.map(|size| format!(".subgroup_size = {size}")));
        if !requires.matrix_shapes.is_empty() {
            let (shapes, count) =
                (requires.matrix_shapes.iter().map(shape).format(", "), requires.matrix_shapes.len());
            fields.push(format!(".shapes = (const struct shape[]){{{shapes}}}, .shape_count = {count}"));
        }
        fields.extend(self.specialization());
        let pushed = spirv::pushed_bytes(self.launch);
        // A pipeline's layout must cover the block even if nothing is run.
        let size = (pushed.len() as u64).max(self.interface.push_constant_bytes.next_multiple_of(4));
        if size > 0 {
            let bytes =
                list(Scalar::U8, &pushed.iter().map(|&byte| byte.into()).pad_using(1, |_| 0).collect_vec());
            fields.push(format!(".push_constants = (uint8_t[{size}]){bytes}, .push_constant_size = {size}"));
        }
        let sets = self.places.iter().map(|place| place.slot.set + 1).max().unwrap_or(1);
        let needed: String =
            self.features().map(|feature| format!(" \\\n    NEED({})", feature.member)).collect();
        let fields = fields.join(",\n    ");
        let addresses = match self.launch.args.iter().filter(|arg| matches!(arg, Arg::Address(_))).count() {
            0 => String::new(),
            count => format!("#define FIRST_ADDRESS {}\n", pushed.len() - count * size_of::<u64>()),
        };
        format!(
            "{addresses}#define SETS {sets}\n#define NEEDED_FEATURES{needed}\n\n\
             static const struct shader shader = {{\n    {fields}}};\n"
        )
    }

    /// Each value has eight bytes to itself, of which a little-endian device reads the first.
    fn specialization(&self) -> Option<String> {
        let constants = Some(&self.launch.spec_constants).filter(|constants| !constants.is_empty())?;
        let entries = constants.iter().enumerate();
        let entries =
            entries.map(|(at, (id, value))| format!("{{{id}, {}, {}}}", 8 * at, value.scalar.size()));
        let values = list(Scalar::U64, &constants.values().map(|value| value.bits).collect_vec());
        Some(format!(
            ".specialization = {{{}, (const VkSpecializationMapEntry[]){{{}}},\n        {}, (const uint64_t[]){values}}}",
            constants.len(),
            entries.format(", "),
            8 * constants.len(),
        ))
    }
}

fn shape(shape: &MatrixShape) -> String {
    use Scalar::*;
    const COMPONENT_TYPES: [Scalar; 11] = [F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64];
    let number =
        |scalar| COMPONENT_TYPES.iter().position(|&known| known == scalar).unwrap_or(COMPONENT_TYPES.len());
    let [a, b, c, result] = [shape.a, shape.b, shape.c, shape.result].map(number);
    format!(
        "{{{}, {}, {}, {a}, {b}, {c}, {result}, {}}}",
        shape.m,
        shape.n,
        shape.k,
        u8::from(shape.saturating)
    )
}
