//! Places the buffer variables in a kernel's arguments.
//!
//! A small program gets a buffer for each variable, which reads best. A pack has too many for
//! that, so its variables share: by element type where a buffer is one array, and by
//! component type where it is a block with a member for each.

use std::collections::{BTreeSet, HashMap};

use crate::Scalar;
use crate::case::{ArgType, Field, ImageFormat};
use crate::ir::{Attributes, Layout, Packing, Passing, Program, Scope, Storage, Type, VariableId};

/// The most variables that get a buffer each.
const UNSHARED: usize = 8;

pub struct Buffers {
    pub list: Vec<Buffer>,
    /// Every component type in the program.
    pub scalars: BTreeSet<Scalar>,
    pub(crate) attributes: Attributes,
    homes: HashMap<VariableId, (usize, usize)>,
}

pub struct Buffer {
    pub name: String,
    pub writable: bool,
    /// Unless it is a plain buffer. It then has one member.
    pub passing: Option<Passing>,
    pub members: Vec<Member>,
    pub ty: ArgType,
    pub size: usize,
}

pub struct Member {
    pub variable: VariableId,
    /// Bytes from the start of the buffer.
    pub offset: usize,
    /// The layout of one copy, padded to the distance between copies.
    pub copy: Layout,
    pub copies: usize,
}

/// A pointer parameter sees an array variable as a run of its elements.
pub fn element(ty: &Type) -> (&Type, u32) {
    if let Type::Array(element, length) = ty { (element, *length) } else { (ty, 1) }
}

impl Buffers {
    /// The variables of each buffer.
    fn groups(program: &Program, attributes: &Attributes) -> Vec<Vec<VariableId>> {
        let passing = |id: &VariableId| attributes.passed.get(id).copied();
        let is_buffer = |(id, variable): &(&VariableId, &crate::ir::Variable)| {
            matches!(variable.storage, Storage::Input(..) | Storage::Output(_))
                && !matches!(passing(id), Some(Passing::PushConstant | Passing::Printed))
        };
        let mut variables: Vec<_> = program.variables.iter().filter(is_buffer).collect();
        // Arrays lead a block, so that those which hold cooperative matrices stay aligned.
        let shares = variables.len() > UNSHARED;
        variables.sort_by_key(|(id, variable)| {
            (
                passing(id) == Some(Passing::Reference),
                shares && !matches!(variable.ty, Type::Array(..)),
                matches!(variable.storage, Storage::Output(_)),
            )
        });

        let (mut keys, mut groups) = (Vec::new(), Vec::<Vec<VariableId>>::new());
        for (&id, variable) in variables {
            let key = match (program.language.facts().buffer_blocks, variable.ty.innermost()) {
                _ if !shares || passing(&id).is_some() || attributes.row_major.contains(&id) => None,
                (false, _) => {
                    Some((element(&variable.ty).0.clone(), matches!(variable.storage, Storage::Output(_))))
                }
                (true, Type::Numeric(numeric)) => Some((numeric.scalar.into(), true)),
                (true, _) => None,
            };
            match keys.iter().position(|known| key.is_some() && *known == key) {
                Some(at) => groups[at].push(id),
                None => {
                    keys.push(key);
                    groups.push(vec![id]);
                }
            }
        }
        groups
    }

    pub fn count(program: &Program) -> usize {
        Buffers::groups(program, &program.attributes()).len()
    }

    pub fn of(program: &Program) -> Buffers {
        let attributes = program.attributes();
        let (groups, mut counts) = (Buffers::groups(program, &attributes), [0, 0]);
        let list: Vec<_> =
            groups.iter().map(|members| Buffer::new(program, &attributes, members, &mut counts)).collect();
        let homes = (groups.iter().zip(0..))
            .flat_map(|(members, buffer)| members.iter().zip(0..).map(move |(&id, at)| (id, (buffer, at))));
        Buffers { list, scalars: scalars(program), homes: homes.collect(), attributes }
    }

    pub fn home(&self, variable: VariableId) -> Option<(&Buffer, &Member)> {
        self.homes.get(&variable).map(|&(buffer, at)| (&self.list[buffer], &self.list[buffer].members[at]))
    }
}

fn scalars(program: &Program) -> BTreeSet<Scalar> {
    let (mut types, mut scalars) = (BTreeSet::new(), BTreeSet::new());
    program.each_type(&mut |ty| types.extend([ty.clone()]));
    for ty in types {
        program.type_holds(&ty, &mut |ty| {
            scalars.extend(ty.numeric().map(|numeric| numeric.scalar));
            false
        });
    }
    scalars
}

/// Whether a GLSL buffer variable is declared as an array of its copies.
pub fn is_arrayed(program: &Program, scope: Scope) -> bool {
    scope == Scope::Item || program.grid.copies(scope) > 1
}

impl Buffer {
    fn new(
        program: &Program,
        attributes: &Attributes,
        variables: &[VariableId],
        counts: &mut [usize; 2],
    ) -> Buffer {
        let (facts, passing) = (program.language.facts(), attributes.passed.get(&variables[0]).copied());
        let packing = match passing {
            Some(Passing::UniformBlock) => Packing::Std140,
            Some(Passing::Image | Passing::ImageParameter) => Packing::OpenCl,
            _ => facts.packing.unwrap_or(program.options.packing),
        };
        let row_major = attributes.row_major.contains(&variables[0]);
        let layout = |ty: &Type| program.layout_with(ty, packing, &attributes.alignments, row_major);
        let (mut size, mut members) = (0usize, Vec::new());
        for &variable in variables {
            let (scope, mut copy) = (program[variable].storage.scope(), layout(&program[variable].ty));
            if is_arrayed(program, scope) {
                copy = copy.padded(packing);
            }
            let (offset, copies) = (size.next_multiple_of(copy.align), program.grid.copies(scope));
            size = offset + copies * copy.size;
            members.push(Member { variable, offset, copy, copies });
        }
        let writable =
            variables.iter().any(|&variable| matches!(program[variable].storage, Storage::Output(_)));
        let number = match variables {
            // A block is known by its one member, which is numbered among the variables of its kind.
            [only] if facts.buffer_blocks => {
                let kind = std::mem::discriminant(&program[*only].storage);
                let earlier = program.variables.range(..only);
                earlier.filter(|(_, variable)| std::mem::discriminant(&variable.storage) == kind).count()
            }
            _ => counts[usize::from(writable)],
        };
        let name = format!("{}{number}", if writable { "out" } else { "in" });
        counts[usize::from(writable)] += 1;

        let first = &program[variables[0]].ty;
        let ty = match first.innermost() {
            Type::Numeric(numeric) if facts.buffer_blocks && packing != Packing::OpenCl => {
                ArgType::scalar(numeric.scalar)
            }
            // A launch file's 3-vector takes the room of four.
            Type::Numeric(numeric) if numeric.width != 3 || packing == Packing::OpenCl => {
                ArgType::Vector { scalar: numeric.scalar, width: numeric.width }
            }
            record => {
                let Layout { mut fields, size, .. } = layout(record);
                fields.sort_by_key(|field| field.offset);
                ArgType::Struct { fields, size }
            }
        };
        Buffer { name, writable, passing, members, size: size.next_multiple_of(ty.size()), ty }
    }

    /// An image has a row for each group. This is its format and its width.
    pub fn image(&self, program: &Program) -> Option<(ImageFormat, u32)> {
        let format = self.ty.image_format().filter(|_| self.passing.is_some_and(Passing::is_image))?;
        Some((format, self.members[0].copies.min(program.grid.group_size()) as u32))
    }

    /// Whether work-items pass values to each other through it.
    pub fn is_shared(&self, program: &Program) -> bool {
        self.members.iter().any(|member| program[member.variable].storage == Storage::Output(Scope::Group))
    }

    /// The position among the buffer's scalars of the one at a byte offset.
    pub fn index_of(&self, offset: usize) -> usize {
        let (element, within) = (offset / self.ty.size(), offset % self.ty.size());
        element * self.ty.scalars()
            + match &self.ty {
                ArgType::Vector { scalar, .. } => within / scalar.size(),
                ArgType::Struct { fields, .. } => fields.partition_point(|field| field.offset < within),
            }
    }
}

/// The members of the block of push constants, without the addresses that follow them.
pub fn push_constants(program: &Program, attributes: &Attributes) -> Vec<Member> {
    let mut block = Layout::default();
    let member = |variable| {
        let row_major = attributes.row_major.contains(&variable);
        let copy =
            program.layout_with(&program[variable].ty, Packing::Std430, &attributes.alignments, row_major);
        Member { variable, offset: block.append(&copy), copy, copies: 1 }
    };
    attributes.passed_as(Passing::PushConstant).map(member).collect()
}

impl Member {
    /// Each scalar of each copy, at its offset in the buffer.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        let at = |(copy, field): (usize, &Field)| Field {
            offset: self.offset + copy * self.copy.size + field.offset,
            ..*field
        };
        itertools::iproduct!(0..self.copies, &self.copy.fields).map(at)
    }
}
