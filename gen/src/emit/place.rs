//! Places.

use super::buffers::{Buffer, element, is_arrayed};
use super::{Binding, Code, Writer, names};
use crate::construct::Part;
use crate::ir::{Expr, Passing, Place, Root, Step, VariableId};

impl<'a> Writer<'a> {
    pub fn place(&mut self, place: &Place) -> Code {
        let (mut ty, mut steps) = (self.program.type_of_root(&place.root), &place.path[..]);
        let mut text = match &place.root {
            Root::Pointee(pointer) if !self.facts.has(Part::Pointer) => self.text(pointer),
            Root::Pointee(pointer) => match (&**pointer, steps.first()) {
                (Expr::Offset(operands), _) => format!(
                    "{}[{}]",
                    self.expr(&operands[0]).at_least(Binding::Postfix),
                    self.text(&operands[1])
                ),
                (_, Some(step @ Step::Field(field))) => {
                    (ty, steps) = (self.program.type_after(&ty, step), &steps[1..]);
                    format!("{}->m{field}", self.expr(pointer).at_least(Binding::Postfix))
                }
                (_, Some(_)) => format!("(*{})", self.operand(pointer)),
                (_, None) => return Binding::Operator.of(format!("*{}", self.operand(pointer))),
            },
            Root::Variable(variable) if self.buffers.home(*variable).is_none() => {
                self.names.variable(*variable).into()
            }
            Root::Variable(variable) if self.buffers.attributes.passed.contains_key(variable) => {
                self.passed(*variable)
            }
            Root::Variable(variable) if self.facts.buffer_blocks => self.block_member(*variable),
            Root::Variable(variable) => {
                let index = match steps.first() {
                    Some(step @ Step::Index(index)) => {
                        (ty, steps) = (self.program.type_after(&ty, step), &steps[1..]);
                        Some(index)
                    }
                    _ => None,
                };
                self.buffer_element(*variable, index)
            }
        };
        for step in steps {
            text += &match step {
                Step::Field(field) => format!(".m{field}"),
                Step::Index(index) => format!("[{}]", self.text(index)),
                Step::Components(components) => {
                    let ty = ty.numeric().expect("only a vector has components");
                    return self.dialect.swizzle(self, Binding::Postfix.of(text), ty, components);
                }
            };
            ty = self.program.type_after(&ty, step);
        }
        Binding::Postfix.of(text)
    }

    /// The name of the number of the work-item's copy of a variable, if it must be chosen.
    fn own_copy(&mut self, variable: VariableId) -> Option<&'static str> {
        let scope =
            Some(self.program[variable].storage.scope()).filter(|&scope| is_arrayed(self.program, scope))?;
        self.positions.insert(scope);
        Some(names::position(scope))
    }

    /// The image that a variable is in, and the coordinates of the work-item's texel.
    pub(super) fn texel(&mut self, variable: VariableId) -> Option<(&'a Buffer, String)> {
        let (image, _) = self.buffers.home(variable)?;
        let (_, width) = image.image(self.program)?;
        let at = self.own_copy(variable).map(|copy| format!("{copy} % {width}u, {copy} / {width}u"));
        Some((image, at.unwrap_or("0, 0".into())))
    }

    fn passed(&mut self, variable: VariableId) -> String {
        if let Some((image, at)) = self.texel(variable) {
            return self.dialect.load_texel(self, image, &at);
        }
        let (buffer, _) = self.buffers.home(variable).expect("the variable is in a buffer");
        match buffer.passing {
            Some(Passing::ByValue) => buffer.name.clone(),
            Some(Passing::Reference) => format!("to_{}.{}", buffer.name, self.block_member(variable)),
            _ => self.block_member(variable),
        }
    }

    fn block_member(&mut self, variable: VariableId) -> String {
        let copy = self.own_copy(variable).map(|copy| format!("[{copy}]")).unwrap_or_default();
        format!("{}{copy}", self.names.variable(variable))
    }

    fn buffer_element(&mut self, variable: VariableId, index: Option<&Expr>) -> String {
        let (buffer, member) = self.buffers.home(variable).expect("the variable is in a buffer");
        let length = element(&self.program[variable].ty).1;
        let terms = [
            Some(member.offset / buffer.ty.size()).filter(|&start| start > 0).map(|start| start.to_string()),
            self.own_copy(variable)
                .map(|copy| if length > 1 { format!("{copy} * {length}") } else { copy.into() }),
            index.map(|index| self.operand(index)),
        ];
        let sum = terms.into_iter().flatten().reduce(|sum, term| format!("{sum} + {term}"));
        format!("{}[{}]", buffer.name, sum.as_deref().unwrap_or("0"))
    }
}
