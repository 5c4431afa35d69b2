//! Removes the members of structs and unions that nothing names.

use warpsmith_gen::Program;
use warpsmith_gen::ir::{Expr, Place, RecordId, Step, Storage, Type, each_expr_mut, each_place_mut};

use crate::Error;
use crate::reduce::program::Reducer;

pub fn run(reducer: &mut Reducer) -> Result<(), Error> {
    for record in reducer.best.records_used().into_iter().rev() {
        for field in (0..reducer.best[record].fields.len() as u32).rev() {
            if let Some(smaller) = without(&reducer.best, record, field) {
                reducer.keep_first([smaller])?;
            }
        }
    }
    Ok(())
}

fn without(program: &Program, record: RecordId, field: u32) -> Option<Program> {
    let (mut smaller, mut is_named) = (program.clone(), program[record].fields.len() == 1);
    let is_in_union =
        program.records.iter().any(|other| other.is_union && other.fields.contains(&Type::Record(record)));
    let mut renumber = |number: &mut u32| {
        is_named |= *number == field;
        *number -= u32::from(*number > field);
    };
    // Paths are typed against the old program, so each is renumbered from a copy.
    let mut places = Vec::new();
    for block in &mut program.clone().blocks_mut() {
        each_place_mut(block, &mut |place| places.push(steps_through(program, place, record)));
    }
    let mut places = places.into_iter();
    for block in smaller.blocks_mut() {
        each_place_mut(block, &mut |place| {
            for at in places.next().unwrap_or_default() {
                if let Step::Field(number) = &mut place.path[at] {
                    renumber(number);
                }
            }
        });
    }
    let mut is_emptied = false;
    for block in smaller.blocks_mut() {
        each_expr_mut(block, &mut |expr| match expr {
            Expr::Construct(Type::Record(id), parts) if *id == record && (field as usize) < parts.len() => {
                parts.remove(field as usize);
                is_emptied |= parts.is_empty();
            }
            Expr::Union(Type::Record(id), member, _) if *id == record => renumber(member),
            _ => {}
        });
    }
    for variable in smaller.variables.values_mut() {
        if let Storage::Input(_, values) | Storage::Table(values) = &mut variable.storage {
            let mut kept = kept_scalars(program, &variable.ty, record, field).into_iter().cycle();
            values.retain(|_| kept.next() == Some(true));
        }
    }
    smaller.records[record.0 as usize].fields.remove(field as usize);
    // Another size could leave tail padding, which the scalar layout does not pin down.
    let is_scalar_layout = program.options.packing == warpsmith_gen::ir::Packing::Scalar;
    (!is_named && !is_emptied && !is_in_union && !is_scalar_layout).then_some(smaller)
}

/// The positions in a place's path of the steps into a record.
fn steps_through(program: &Program, place: &Place, record: RecordId) -> Vec<usize> {
    let (mut ty, mut positions) = (program.type_of_root(&place.root), Vec::new());
    for (at, step) in place.path.iter().enumerate() {
        positions.extend((ty == Type::Record(record)).then_some(at));
        ty = program.type_after(&ty, step);
    }
    positions
}

/// For each scalar of a type, whether it survives.
fn kept_scalars(program: &Program, ty: &Type, record: RecordId, field: u32) -> Vec<bool> {
    match ty {
        Type::Array(element, length) => {
            kept_scalars(program, element, record, field).repeat(*length as usize)
        }
        Type::Record(id) => (program[*id].fields.iter().zip(0..))
            .flat_map(|(member, at)| {
                kept_scalars(program, member, record, field)
                    .into_iter()
                    .map(move |kept| kept && (*id, at) != (record, field))
            })
            .collect(),
        _ => vec![true; program.scalars(ty)],
    }
}
