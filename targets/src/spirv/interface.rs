//! What a module asks of a driver and of a launch.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rspirv::spirv::{
    BuiltIn, Capability, CooperativeMatrixOperands, Decoration, Dim, ExecutionMode, ImageFormat, Op, Scope,
    StorageClass,
};
use warpsmith_gen::case::Constant;
use warpsmith_gen::{MatrixShape, Scalar};

use super::atomics::{self, Memory};
use super::definitions::Definitions;
use super::{Instruction, instructions};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interface {
    /// The name of the entry point.
    pub entry: String,
    /// By their numbers in the SPIR-V specification.
    pub capabilities: BTreeSet<u32>,
    pub extensions: BTreeSet<String>,
    /// By set and then binding. Variables that alias one binding count once.
    pub bindings: Vec<Binding>,
    /// The format of each plain two-dimensional storage image, by set and binding, as GLSL spells it.
    pub(crate) image_formats: BTreeMap<(u32, u32), String>,
    pub push_constant_bytes: u64,
    /// The type of each specialization constant, by `constant_id`.
    pub spec_constants: BTreeMap<u32, Scalar>,
    pub local_size: [u32; 3],
    /// With the most padding that Vulkan allows (VUID-RuntimeSpirv-Workgroup-06530).
    pub shared_bytes: u64,
    /// Execution modes, each with its first operand: for the float controls, a width.
    pub(crate) modes: BTreeSet<(u32, u32)>,
    /// Whether a subgroup operation works on 8-bit, 16-bit or 64-bit integers, or on halves.
    pub extended_subgroup_types: bool,
    pub(crate) matrices: BTreeSet<Matrix>,
    /// The shape of each `coopMatMulAdd`, with the signedness that its operands give.
    pub(crate) products: BTreeSet<MatrixShape>,
    /// Each optional capability for atomics, with the memory that it is used on.
    pub(crate) atomics: BTreeSet<(u32, Memory)>,
    /// What is there but could not be worked out, and so cannot be held against a device's limits.
    pub(crate) unknown: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub kind: BindingKind,
    /// More than one for an array of blocks.
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    StorageBuffer,
    UniformBuffer,
    StorageImage,
    SampledImage,
    CombinedImageSampler,
    Sampler,
    StorageTexelBuffer,
    UniformTexelBuffer,
}

/// A cooperative matrix type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Matrix {
    pub component: Scalar,
    pub scope: u32,
    pub rows: u32,
    pub columns: u32,
    pub usage: MatrixUse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MatrixUse {
    A,
    B,
    Accumulator,
}

impl BindingKind {
    pub fn is_buffer(self) -> bool {
        matches!(self, BindingKind::StorageBuffer | BindingKind::UniformBuffer)
    }
}

impl Interface {
    /// Reads a module as it is with these specialization constants set.
    pub fn of(module: &[u32], specialized: &BTreeMap<u32, Constant>) -> Interface {
        let mut reader = Reader {
            known: Definitions::of(module, specialized),
            matrix_values: HashMap::new(),
            interface: Interface::default(),
        };
        for instruction in instructions(module) {
            reader.read(instruction);
        }
        let mut interface = reader.interface;
        if [Capability::Int64Atomics, Capability::AtomicFloat32AddEXT]
            .iter()
            .any(|&it| interface.capabilities.contains(&(it as u32)))
        {
            interface.atomics = atomics::uses(module, &reader.known);
        }
        interface.bindings.sort_by_key(|binding| (binding.set, binding.binding));
        interface.bindings.dedup_by_key(|binding| (binding.set, binding.binding));
        interface
    }

    /// Whether the local size is given by ids, which needs `maintenance4`.
    pub fn has_local_size_ids(&self) -> bool {
        self.modes.iter().any(|&(mode, _)| mode == ExecutionMode::LocalSizeId as u32)
    }

    /// Whether a matrix has a scope that Vulkan forbids. GLSL does not make that a compile error.
    pub(crate) fn has_forbidden_scope(&self) -> bool {
        let allowed = [Scope::Subgroup as u32, Scope::Workgroup as u32];
        self.matrices.iter().any(|matrix| !allowed.contains(&matrix.scope))
    }
}

struct Reader<'a> {
    known: Definitions<'a>,
    /// The type of each value that is a cooperative matrix.
    matrix_values: HashMap<u32, Matrix>,
    interface: Interface,
}

impl Reader<'_> {
    fn read(&mut self, instruction: Instruction) -> Option<()> {
        const SUBGROUP_OPS: std::ops::RangeInclusive<u16> =
            Op::GroupNonUniformElect as u16..=Op::GroupNonUniformQuadSwap as u16;
        match (instruction.op()?, instruction.operands) {
            (Op::Capability, &[capability]) => _ = self.interface.capabilities.insert(capability),
            (Op::Extension, _) => _ = self.interface.extensions.insert(instruction.text(0)),
            (Op::EntryPoint, _) => self.interface.entry = instruction.text(2),
            (Op::ExecutionMode | Op::ExecutionModeId, &[_, mode, ref rest @ ..]) => self.mode(mode, rest),
            (Op::Variable, &[pointer, id, class, ..]) => self.variable(pointer, id, class)?,
            (Op::TypeCooperativeMatrixKHR, &[ty, ..]) => match self.matrix(ty) {
                Some(matrix) => _ = self.interface.matrices.insert(matrix),
                None => self.interface.unknown = Some("a cooperative matrix's type"),
            },
            (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, &[ty, id, ..]) => {
                let key = self.known.decoration(id, Decoration::SpecId)?;
                self.interface.spec_constants.insert(key, self.known.scalar(ty)?);
            }
            // This built-in takes precedence over the execution modes, which come before it.
            (Op::ConstantComposite | Op::SpecConstantComposite, &[_, id, ..])
                if self.known.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32) =>
            {
                self.set_local_size(self.known.numbers(id));
            }
            // Its result does not show the operand's type, which may be any that the module declares.
            (Op::GroupNonUniformAllEqual, _) => {
                let extended = [Capability::Int8, Capability::Int16, Capability::Int64, Capability::Float16];
                self.interface.extended_subgroup_types |=
                    extended.iter().any(|&it| self.interface.capabilities.contains(&(it as u32)));
            }
            (_, &[ty, ..]) if SUBGROUP_OPS.contains(&instruction.opcode) => {
                let scalar = self.known.scalar(ty)?;
                self.interface.extended_subgroup_types |= scalar.bits() != 32 && scalar != Scalar::F64;
            }
            // Past the annotations, only an instruction with a result starts with a matrix type.
            (_, &[ty, id, ref rest @ ..]) if !self.interface.matrices.is_empty() => {
                let result = self.matrix(ty)?;
                self.matrix_values.insert(id, result);
                if instruction.op() == Some(Op::CooperativeMatrixMulAddKHR) {
                    self.interface.products.insert(self.product(result, rest)?);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn mode(&mut self, mode: u32, operands: &[u32]) {
        self.interface.modes.insert((mode, operands.first().copied().unwrap_or(0)));
        match ExecutionMode::from_u32(mode) {
            Some(ExecutionMode::LocalSize) => self.set_local_size(Some(operands.to_vec())),
            Some(ExecutionMode::LocalSizeId) => {
                self.set_local_size(operands.iter().map(|&id| self.known.number(id)).collect());
            }
            _ => {}
        }
    }

    fn set_local_size(&mut self, size: Option<Vec<u32>>) {
        match size.and_then(|size| size.try_into().ok()) {
            Some(size) => self.interface.local_size = size,
            None => self.interface.unknown = Some("the local size"),
        }
    }

    fn variable(&mut self, pointer: u32, id: u32, class: u32) -> Option<()> {
        let (Op::TypePointer, &[_, ty]) = self.known.ty(pointer)? else { return None };
        let interface = &mut self.interface;
        match StorageClass::from_u32(class)? {
            StorageClass::PushConstant => interface.push_constant_bytes = self.known.size(ty),
            // Blocks of shared memory alias one another.
            StorageClass::Workgroup if self.known.decoration(ty, Decoration::Block).is_some() => {
                interface.shared_bytes = interface.shared_bytes.max(self.known.size(ty));
            }
            StorageClass::Workgroup => {
                interface.shared_bytes = self.known.end_after(interface.shared_bytes, ty)
            }
            class @ (StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant) => {
                match binding(&self.known, id, ty, class) {
                    Some(binding) => {
                        let format = image_format(&self.known, ty)
                            .map(|format| ((binding.set, binding.binding), format));
                        interface.image_formats.extend(format);
                        interface.bindings.push(binding);
                    }
                    None => interface.unknown = Some("a descriptor"),
                }
            }
            _ => {}
        }
        Some(())
    }

    fn matrix(&self, ty: u32) -> Option<Matrix> {
        let (Op::TypeCooperativeMatrixKHR, &[component, scope, rows, columns, usage]) = self.known.ty(ty)?
        else {
            return None;
        };
        Some(Matrix {
            component: self.known.scalar(component)?,
            scope: self.known.number(scope)?,
            rows: self.known.number(rows)?,
            columns: self.known.number(columns)?,
            usage: *[MatrixUse::A, MatrixUse::B, MatrixUse::Accumulator]
                .get(self.known.number(usage)? as usize)?,
        })
    }

    fn product(&self, result: Matrix, operands: &[u32]) -> Option<MatrixShape> {
        type Flags = CooperativeMatrixOperands;
        let [a, b, c] = [0, 1, 2].map(|at| self.matrix_values.get(operands.get(at)?));
        let flags = Flags::from_bits_truncate(operands.get(3).copied().unwrap_or(0));
        let component = |matrix: &Matrix, signed| match matrix.component {
            float if float.is_float() => float,
            integer if flags.contains(signed) => integer.signed(),
            integer => integer.unsigned(),
        };
        Some(MatrixShape {
            m: result.rows,
            n: result.columns,
            k: a?.columns,
            a: component(a?, Flags::MATRIX_A_SIGNED_COMPONENTS_KHR),
            b: component(b?, Flags::MATRIX_B_SIGNED_COMPONENTS_KHR),
            c: component(c?, Flags::MATRIX_C_SIGNED_COMPONENTS_KHR),
            result: component(&result, Flags::MATRIX_RESULT_SIGNED_COMPONENTS_KHR),
            saturating: flags.contains(Flags::SATURATING_ACCUMULATION_KHR),
        })
    }
}

fn image_format(known: &Definitions, ty: u32) -> Option<String> {
    // Neither arrayed nor multisampled, and for storage.
    let (Op::TypeImage, &[_, dim, _, 0, 0, 2, format, ..]) = known.ty(ty)? else { return None };
    let format = ImageFormat::from_u32(format).filter(|_| dim == Dim::Dim2D as u32)?;
    Some(format!("{format:?}").to_lowercase())
}

fn binding(known: &Definitions, id: u32, ty: u32, class: StorageClass) -> Option<Binding> {
    let (ty, count) = match known.ty(ty)? {
        (Op::TypeArray, &[element, length]) => (element, known.number(length)?),
        _ => (ty, 1),
    };
    let image = |ty| match known.ty(ty)? {
        (Op::TypeImage, &[_, dim, _, _, _, sampled, ..]) => {
            Some((dim == Dim::DimBuffer as u32, sampled == 1))
        }
        _ => None,
    };
    let kind = match known.ty(ty)? {
        (Op::TypeStruct, _) if class == StorageClass::StorageBuffer => BindingKind::StorageBuffer,
        (Op::TypeStruct, _) if known.decoration(ty, Decoration::BufferBlock).is_some() => {
            BindingKind::StorageBuffer
        }
        (Op::TypeStruct, _) => BindingKind::UniformBuffer,
        (Op::TypeSampler, _) => BindingKind::Sampler,
        (Op::TypeSampledImage, &[inner]) if image(inner)?.0 => BindingKind::UniformTexelBuffer,
        (Op::TypeSampledImage, _) => BindingKind::CombinedImageSampler,
        _ => match image(ty)? {
            (true, true) => BindingKind::UniformTexelBuffer,
            (true, false) => BindingKind::StorageTexelBuffer,
            (false, true) => BindingKind::SampledImage,
            (false, false) => BindingKind::StorageImage,
        },
    };
    let set = known.decoration(id, Decoration::DescriptorSet)?;
    Some(Binding { set, binding: known.decoration(id, Decoration::Binding)?, kind, count })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::front_end::tests::module_of;

    #[test]
    fn sizes_follow_the_specialization_constants() {
        let module = module_of(
            "layout(constant_id = 1) const int N = 4;
            layout(local_size_x_id = 0, local_size_y = 2) in;
            shared uvec2 tile[N > 5 ? N * 3 - 1 : 1];
            void main() { tile[0].x = 1u; }",
        );
        let by_default = Interface::of(&module, &BTreeMap::new());
        assert_eq!((by_default.local_size, by_default.shared_bytes), ([1, 2, 1], 8));
        let set = [(0, Scalar::U32, 32), (1, Scalar::I32, 7)]
            .map(|(id, scalar, bits)| (id, Constant { scalar, bits }));
        let specialized = Interface::of(&module, &set.into());
        assert_eq!((specialized.local_size, specialized.shared_bytes), ([32, 2, 1], 160));
    }

    #[test]
    fn shared_memory_is_counted_with_its_padding() {
        let module = module_of(
            "struct S { float f; vec2 v; };
            shared vec3 rows[10];
            shared S records[2];
            void main() { rows[0].x = records[1].f; }",
        );
        assert_eq!(Interface::of(&module, &BTreeMap::new()).shared_bytes, 10 * 16 + 2 * 16);
    }

    #[test]
    fn finds_every_binding_in_order_and_the_push_constants() {
        let module = module_of(
            "layout(set = 1, binding = 0) uniform U { vec4 u; };
            layout(binding = 5) buffer Unused { uint w[]; } unused[2];
            layout(binding = 2) buffer A { float a[]; };
            layout(binding = 2) buffer Alias { uint alias[]; };
            layout(binding = 3, r32f) uniform image2D picture;
            layout(push_constant) uniform P { float p; mat3 m; };
            void main() { a[0] = u.x + p + m[2][2]; alias[1] = 0u; }",
        );
        let interface = Interface::of(&module, &BTreeMap::new());
        let found: Vec<_> =
            interface.bindings.iter().map(|at| (at.set, at.binding, at.kind, at.count)).collect();
        use BindingKind::*;
        let declared = [
            (0, 2, StorageBuffer, 1),
            (0, 3, StorageImage, 1),
            (0, 5, StorageBuffer, 2),
            (1, 0, UniformBuffer, 1),
        ];
        assert_eq!(found, declared);
        assert_eq!(interface.push_constant_bytes, 16 + 2 * 16 + 12);
    }

    #[test]
    fn finds_the_shape_of_a_matrix_product() {
        let module = module_of(
            "#extension GL_KHR_cooperative_matrix : require
            #extension GL_KHR_memory_scope_semantics : require
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            layout(constant_id = 0) const int K = 32;
            void main() {
              coopmat<int8_t, gl_ScopeSubgroup, 16, K, gl_MatrixUseA> a;
              coopmat<uint8_t, gl_ScopeSubgroup, K, 8, gl_MatrixUseB> b;
              coopmat<int, gl_ScopeSubgroup, 16, 8, gl_MatrixUseAccumulator> c;
              c = coopMatMulAdd(a, b, c, gl_MatrixOperandsSaturatingAccumulation);
            }",
        );
        let interface = Interface::of(&module, &BTreeMap::new());
        let products: Vec<_> = interface.products.iter().map(ToString::to_string).collect();
        assert_eq!(products, ["16x8x32 int8_t by uint8_t to int, saturating"]);
        assert_eq!(interface.matrices.len(), 3);
    }
}
